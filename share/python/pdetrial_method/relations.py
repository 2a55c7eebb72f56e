"""A problem's equations and conditions, evaluated in NumPy or PyTorch."""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow}
_NUMPY_NAMES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "atan2": "arctan2"}


class Unsupported(Exception):
    """Raise it, with the reason, for a problem that the method cannot treat."""


def like(library: ModuleType, values: Array, example: Any) -> Any:
    """NumPy's values in `library`, with the example's type and device."""
    return library.as_tensor(values).to(example) if hasattr(library, "as_tensor") else library.asarray(values)


@dataclass
class Field:
    """Data on a rectangular grid, interpolated linearly along each axis."""

    lines: list[Array]
    #: The first axis varies fastest.
    values: Array

    def at(self, library: ModuleType, coordinates: Sequence[Any], derivative: Sequence[int] = ()) -> Any:
        """Its values, or their derivative along some of its own axes. Autograd passes through it."""
        corners: list[tuple[Any, Any]] = [(0, 1)]  # of the cell around each point: a place in `values`, and a weight
        stride = 1
        for axis, position in enumerate(coordinates):
            line = like(library, self.lines[axis], position)
            cell = (library.searchsorted(line, 1 * position, side="right") - 1).clip(0, len(line) - 2)
            width = line[cell + 1] - line[cell]
            share = (position - line[cell]) / width
            ends = (-1 / width, 1 / width) if axis in derivative else (1 - share, share)
            corners = [(place + (cell + k) * stride, weight * ends[k]) for place, weight in corners for k in (0, 1)]
            stride *= len(line)
        values = like(library, self.values, coordinates[0])
        return sum(weight * values[place] for place, weight in corners)


@dataclass
class Relation:
    """An equation or a condition, as `residual = 0`."""

    #: Operands first, each as [name, number, operands...].
    nodes: list[list[Any]]
    #: The typical size of its largest term. Dividing by it makes a loss independent of units.
    scale: float
    #: Where a condition holds, as an index into `Task.sides`.
    side: int | None = None
    #: Where a constraint holds: a point in space, at all times.
    at: Sequence[float] | None = None
    fields: Sequence[Field] = ()

    def jets(self) -> set[tuple[int, tuple[int, ...]]]:
        """The derivatives that it names, each as an unknown and its axes."""
        return {(int(number), tuple(rest)) for name, number, *rest in self.nodes if name == "jet"}

    def uses(self, operation: str) -> bool:
        return any(node[0] == operation for node in self.nodes)

    @cached_property
    def _may_jump(self) -> set[int]:
        """The nodes that hold a comparison, or the slope of an absolute value."""
        found: set[int] = set()
        kinked: set[int] = set()
        for index, (name, number, *rest) in enumerate(self.nodes):
            operands = rest[: len(self.fields[int(number)].lines)] if name == "field" else rest
            if name == "jet":
                continue
            if name == "abs" or kinked.intersection(operands):
                kinked.add(index)
            if name == "<" or found.intersection(operands) or (name == "diff" and index in kinked):
                found.add(index)
        return found

    def evaluate(
        self,
        library: ModuleType,
        coordinates: Sequence[Any],
        jet: Callable[[int, tuple[int, ...]], Any],
        derivative: Callable[[Any, int], Any] | None = None,
    ) -> Any:
        """The residual in `library` (numpy or torch), given each axis's values and each `jet(unknown, axes)`.

        An equation in divergence form also needs `derivative(values, axis)`.
        """
        values: list[Any] = []
        for name, number, *rest in self.nodes:
            if name == "number":
                values.append(library.zeros_like(coordinates[0]) + number)
            elif name == "axis":
                values.append(coordinates[int(number)])
            elif name == "jet":
                values.append(jet(int(number), tuple(rest)))
            elif name == "field":
                field = self.fields[int(number)]
                axes = len(field.lines)
                values.append(field.at(library, [values[i] for i in rest[:axes]], rest[axes:]))
            elif name != "diff":
                values.append(_apply(library, name, [values[i] for i in rest]))
            elif derivative is None or rest[0] in self._may_jump:
                raise Unsupported("the equation has a flux, diff(...), that this method cannot differentiate")
            else:
                values.append(derivative(values[rest[0]], int(number)))
        return values[-1]

    def given(self, library: ModuleType, coordinates: Sequence[Any]) -> Any:
        """For a linear condition on one derivative, the value that it gives that derivative."""
        at = [self.evaluate(library, coordinates, lambda *_, v=v: 0 * coordinates[0] + v) for v in (0, 1)]
        return at[0] / (at[0] - at[1])

    def residual(self, coordinates: Sequence[Any], unknowns: Sequence[Any]) -> Any:
        """The residual by PyTorch's autograd, from tensors of one shape. `unknowns` are computed from `coordinates`."""
        torch = sys.modules["torch"]
        gradients: dict[int, tuple[Any, Sequence[Any]]] = {}

        def derivative(values: Any, axis: int) -> Any:
            if not values.requires_grad:
                return torch.zeros_like(values)
            if id(values) not in gradients:  # the entry holds on to `values`, so its id stays its own
                along = torch.autograd.grad(values.sum(), coordinates, create_graph=True, materialize_grads=True)
                gradients[id(values)] = (values, along)
            return gradients[id(values)][1][axis]

        def jet(unknown: int, axes: tuple[int, ...]) -> Any:
            return derivative(jet(unknown, axes[:-1]), axes[-1]) if axes else unknowns[unknown]

        return self.evaluate(torch, coordinates, jet, derivative)


def _apply(library: ModuleType, name: str, operands: list[Any]) -> Any:
    if name in _BINARY:
        return _BINARY[name](*operands)
    if name == "<":
        return 0 * operands[0] + (operands[0] < operands[1])
    if name == "where":
        return library.where(operands[0] != 0, operands[1], operands[2])
    if name == "erf" and library is np:
        return np.vectorize(math.erf)(*operands)
    return getattr(library, _NUMPY_NAMES.get(name, name))(*operands)
