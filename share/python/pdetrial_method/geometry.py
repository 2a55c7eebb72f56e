"""Points inside a problem's domain and on its sides."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .relations import Array

Side = dict[str, Any]


def _is_above(side: Side, x: Array, y: Array) -> NDArray[np.bool_]:
    """Whether a ray straight down from each point crosses a segment or circle an odd number of times."""
    if side["shape"] == "circle":
        return np.asarray(np.hypot(x - side["center"][0], y - side["center"][1]) < side["radius"])
    (x0, y0), (x1, y1) = side["from"], side["to"]
    if x0 == x1:
        return np.zeros(len(x), dtype=bool)
    return np.asarray(((x0 <= x) != (x1 <= x)) & (y > y0 + (y1 - y0) * (x - x0) / (x1 - x0)))


class Domain:
    def __init__(self, lower: Array, upper: Array, sides: list[Side]) -> None:
        self._lower, self._upper, self._sides = lower, upper, sides
        self._curves = [side for side in sides if side["shape"] != "plane"]
        # The curves are then all holes.
        self._starts_from_a_box = self.is_box or any(side["shape"] == "plane" and not side["initial"] for side in sides)

    @property
    def is_box(self) -> bool:
        return not self._curves

    def contains(self, points: Array) -> NDArray[np.bool_]:
        inside = np.full(len(points), self._starts_from_a_box)
        for curve in self._curves:
            inside ^= _is_above(curve, points[:, 0], points[:, 1])
        return np.asarray(inside & ((self._lower <= points) & (points <= self._upper)).all(axis=1))

    def onto(self, side: int | None, points: Array) -> Array:
        moved = points.copy()
        if side is not None:
            axis = self._sides[side]["axis"]
            moved[:, axis] = (self._upper if self._sides[side]["upper"] else self._lower)[axis]
        return moved

    def within_bounds(self, count: int, random: np.random.Generator) -> Array:
        return random.uniform(self._lower, self._upper, (count, len(self._lower)))

    def sample(self, count: int, side: int | None, random: np.random.Generator) -> Array:
        points = self.within_bounds(count, random)
        place = {} if side is None else self._sides[side]
        if place.get("shape") == "segment":
            points[:, :2] = place["from"] + random.random((count, 1)) * np.subtract(place["to"], place["from"])
            return points
        if place.get("shape") == "circle":
            angles = random.uniform(0, 2 * np.pi, count)
            points[:, :2] = place["center"] + place["radius"] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
            return points
        if side is None or place["initial"]:
            while (outside := ~self.contains(points)).any():
                points[outside] = self.within_bounds(int(outside.sum()), random)
        return self.onto(side, points)
