"""The helper for methods, against answers that are known without it."""

import sys

import numpy as np
import pytest
import torch
from conftest import ROOT

sys.path.insert(0, str(ROOT / "share/python"))
from pdetrial_method import Field  # noqa: E402
from pdetrial_method.geometry import Domain  # noqa: E402


@pytest.mark.parametrize("library", [np, torch])
def test_a_field_is_exact_on_a_multilinear_function(library):
    lines = [np.array([0, 0.1, 0.7, 1]), np.array([-1.0, 0, 2])]
    grid_x, grid_y = np.meshgrid(*lines)
    field = Field(lines, (1 + 2 * grid_x + 3 * grid_x * grid_y).ravel())
    x, y = (library.asarray(column) for column in np.array([[0, -1], [1, 2], [0.3, 0.4], [0.7, 0]]).T)
    assert np.allclose(field.at(library, [x, y]), 1 + 2 * x + 3 * x * y)
    assert np.allclose(field.at(library, [x, y], [0]), 2 + 3 * y)
    assert np.allclose(field.at(library, [x, y], [0, 1]), 3)


def side(shape, initial=False, **place):
    return {"shape": shape, "initial": initial, **place}


@pytest.mark.parametrize("is_a_box", [True, False])
def test_points_are_uniform_in_a_shape_with_a_hole(is_a_box):
    corners = [[0, 0], [4, 0], [0, 4]]
    outer = [side("segment", **{"from": corners[i - 1], "to": corners[i]}) for i in range(3)]
    if is_a_box:
        outer = [side("plane", axis=axis, upper=upper) for axis in (0, 1) for upper in (False, True)]
    sides = [*outer, side("circle", center=[1, 1], radius=0.5), side("plane", True, axis=2, upper=False)]
    domain, random = Domain(np.zeros(3), np.array([4.0, 4, 1]), sides), np.random.default_rng(0)
    area, middle, hole = (16, 2, np.pi / 4) if is_a_box else (8, 4 / 3, np.pi / 4)

    for place in (None, len(sides) - 1):
        x, y, t = domain.sample(200_000, place, random).T
        assert np.hypot(x - 1, y - 1).min() >= 0.5
        assert x.mean() == pytest.approx((area * middle - hole) / (area - hole), abs=0.01)
        assert t.mean() == pytest.approx(0.5 if place is None else 0, abs=0.01)
    x, y, _ = domain.sample(100, len(outer), random).T
    assert np.hypot(x - 1, y - 1) == pytest.approx(0.5)
    x, y, _ = domain.sample(100, 2, random).T
    assert (y if is_a_box else x + y - 4) == pytest.approx(0)
