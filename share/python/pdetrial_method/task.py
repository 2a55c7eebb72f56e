"""What a method is told, and what it can ask for."""

import math
import time
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import Domain
from .protocol import Channel, Predict, Result, finite
from .relations import Array, Field, Relation, Unsupported, like

#: All that a method can tell `serve` that it handles.
FEATURES = ("constraints", "fields", "guess", "ordinary", "periodic", "shapes")


def _less_unknown(index: int, nodes: list[list[Any]]) -> list[list[Any]]:
    return [*nodes, ["jet", index], ["-", 0, len(nodes) - 1, len(nodes)]]


class Task:
    """A problem without its answer, with the options and the seed."""

    def __init__(self, message: dict[str, Any], channel: Channel, features: Sequence[str]) -> None:
        problem = message["problem"]
        self.options: dict[str, Any] = message["options"]
        self.extra: dict[str, Any] = message["extra"]
        self.seed: int = message["seed"]
        self.axes: list[str] = [axis["name"] for axis in problem["axes"]]
        self.lower: Array = np.array([axis["lower"] for axis in problem["axes"]], dtype=float)
        self.upper: Array = np.array([axis["upper"] for axis in problem["axes"]], dtype=float)
        self.periodic: list[bool] = [axis["periodic"] for axis in problem["axes"]]
        #: The number of columns that `inputs` gives.
        self.input_count = len(self.axes) + sum(self.periodic)
        self.sides: list[dict[str, Any]] = problem["sides"]
        self.unknowns: list[str] = [unknown["name"] for unknown in problem["unknowns"]]
        #: Each unknown is about `offset + scale * (something near 1)`.
        self.offset: Array = np.array([unknown["offset"] for unknown in problem["unknowns"]], dtype=float)
        self.scale: Array = np.array([unknown["scale"] for unknown in problem["unknowns"]], dtype=float)
        fields = [
            Field([np.array(line, dtype=float) for line in table["lines"]], np.array(table["values"], dtype=float))
            for table in problem.get("fields", [])
        ]

        def relation(entry: dict[str, Any]) -> Relation:
            return Relation(entry["residual"], entry["scale"], entry.get("side"), entry.get("at"), fields)

        self.equations = [relation(entry) for entry in problem["equations"]]
        #: Those on sides, the initial time among them.
        self.conditions = [relation(entry) for entry in problem["conditions"]]
        #: The constraints as they were sent, and as relations.
        self.constraints: list[dict[str, Any]] = problem["constraints"]
        self.point_conditions = [relation(entry) for entry in self.constraints]
        #: By unknown, for those that have one: where to start, as an expression in the axes alone.
        self.guesses = {
            index: Relation(unknown["guess"], unknown["scale"], fields=fields)
            for index, unknown in enumerate(problem["unknowns"])
            if "guess" in unknown
        }
        #: For each guess, the relation that its unknown equals it.
        self.guess_equations = [
            Relation(_less_unknown(index, guess.nodes), guess.scale, fields=fields)
            for index, guess in self.guesses.items()
        ]
        self.random = np.random.default_rng(self.seed)
        self._domain = Domain(self.lower, self.upper, self.sides)
        self._features = features
        self._channel = channel
        self._started = time.perf_counter()

    def _require_features(self, listed: Sequence[str]) -> None:
        needs = {
            "shapes": (not self._domain.is_box, "the domain is not a box"),
            "periodic": (any(self.periodic), "the problem has periodic sides"),
            "constraints": (bool(self.constraints), "the problem has point constraints"),
        }
        for feature, (is_needed, reason) in needs.items():
            if is_needed and feature not in listed:
                raise Unsupported(f"{reason}, and the method does not handle '{feature}'")

    def require_plain_box(self) -> None:
        """Raises Unsupported unless `equations` and `conditions`, on a box, are the whole problem."""
        self._require_features(())

    def contains(self, points: Array) -> NDArray[np.bool_]:
        """For each point, whether it is in the domain. On a segment or a circle, either answer may come."""
        return self._domain.contains(points)

    def onto(self, side: int | None, points: Array) -> Array:
        """The points, moved onto a side that is an end of an axis."""
        return self._domain.onto(side, points)

    def sample(self, count: int, side: int | None = None) -> Array:
        """Uniform random points inside, or on a side.

        A method that passed over part of a problem would solve another one. So this raises Unsupported on a shape,
        periodic sides or constraints, unless they are among the method's features.
        """
        self._require_features(self._features)
        return self._domain.sample(count, side, self.random)

    def points_for(self, relation: Relation, count: int) -> Array:
        """Uniform random points where an equation, a condition or a point condition holds."""
        if relation.at is None:
            return self.sample(count, relation.side)
        points = self._domain.within_bounds(count, self.random)
        points[:, : len(relation.at)] = relation.at
        return points

    def inputs(self, library: ModuleType, points: Any) -> Any:
        """A network's inputs, in `library`: each axis scaled to [-1, 1], or a sine and a cosine for a periodic one.

        Any smooth function of them meets the periodic sides.
        """
        scaled = 2 * (points - like(library, self.lower, points)) / like(library, self.upper - self.lower, points) - 1
        if not any(self.periodic):
            return scaled
        columns = []
        for axis, periodic in enumerate(self.periodic):
            column = scaled[:, axis]
            columns += [library.sin(math.pi * column), library.cos(math.pi * column)] if periodic else [column]
        return library.stack(columns, 1)

    def end_setup(self) -> None:
        """What came before counts as `time.setup`."""
        self._channel.send("setup_done")

    def out_of_time(self) -> bool:
        """Whether `max_seconds` is spent."""
        return bool(time.perf_counter() - self._started > self.options.get("max_seconds", math.inf))

    def checkpoint(self, step: int, loss: float, predict: Predict, residual_evaluations: int = 0) -> None:
        """Adds to the history. The scoring is off the clock."""
        self._channel.send("checkpoint", step=step, loss=finite(loss), residual_evaluations=residual_evaluations)
        seconds = self._channel.answer(Result(predict))["seconds"]
        self._started = time.perf_counter() - seconds
