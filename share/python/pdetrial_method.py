"""Makes a Python function a pdetrial method: it speaks the protocol, and evaluates the problem's expressions.

pdetrial puts this module on the PYTHONPATH of every command that it starts. It needs NumPy alone.
"""

import json
import math
import operator
import os
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

PROTOCOL = 1

Array = NDArray[np.float64]
#: From a row of coordinates for each point to a row of the unknowns' values.
Predict = Callable[[Array], Any]

_BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow}
_NUMPY_NAMES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "atan2": "arctan2"}


class Unsupported(Exception):
    """Raise it, with the reason, for a problem that the method cannot treat."""


@dataclass
class Relation:
    """An equation or a condition, as `residual = 0`."""

    #: Operands first, each as [name, number, operands...].
    nodes: list[list[Any]]
    #: The typical size of its largest term. Dividing by it makes a loss independent of units.
    scale: float
    #: Where a condition holds, as an index into `Task.sides`.
    side: int | None = None

    def jets(self) -> set[tuple[int, tuple[int, ...]]]:
        """The derivatives that it names, each as an unknown and its axes."""
        return {(int(number), tuple(rest)) for name, number, *rest in self.nodes if name == "jet"}

    def uses(self, operation: str) -> bool:
        return any(node[0] == operation for node in self.nodes)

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
                values.append(0 * coordinates[0] + number)
            elif name == "axis":
                values.append(coordinates[int(number)])
            elif name == "jet":
                values.append(jet(int(number), tuple(rest)))
            elif name != "diff":
                values.append(_apply(library, name, [values[i] for i in rest]))
            elif derivative is None or self.uses("<"):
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


@dataclass
class Result:
    """What a method returns. Only `predict` is needed."""

    predict: Predict
    loss: float | None = None
    steps: int = 0
    #: Weights or degrees of freedom.
    unknowns: int = 0
    residual_evaluations: int = 0
    #: How many were used, under "interior", "boundary" and "initial".
    points: dict[str, int] = field(default_factory=dict)
    #: Writes the solution to a file, for `pdetrial eval`.
    save: Callable[[Path], object] | None = None


class _Channel:
    def __init__(self) -> None:
        # From here on, whatever is printed goes to the log, from C code too.
        sys.stdout.flush()
        self._output: TextIO = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def send(self, kind: str, **fields: Any) -> None:
        print("\n" + json.dumps({"type": kind, **fields}), file=self._output, flush=True)

    def answer(self, result: Result) -> dict[str, Any]:
        """Answers questions about a solution, and returns the first message that is not one."""
        for line in sys.stdin:
            message: dict[str, Any] = json.loads(line)
            if message["type"] == "evaluate":
                values = result.predict(np.array(message["points"], dtype=float))
                values = values.detach().cpu() if hasattr(values, "detach") else values
                self.send("values", values=np.asarray(values, dtype=float).tolist())
            elif message["type"] == "save":
                if result.save:
                    result.save(Path(message["path"]))
                self.send("saved")
            else:
                return message
        sys.exit(0)


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


class Task:
    """A problem without its answer, with the options and the seed."""

    def __init__(self, message: dict[str, Any], channel: _Channel) -> None:
        problem = message["problem"]
        self.options: dict[str, Any] = message["options"]
        self.extra: dict[str, Any] = message["extra"]
        self.seed: int = message["seed"]
        self.axes: list[str] = [axis["name"] for axis in problem["axes"]]
        self.lower: Array = np.array([axis["lower"] for axis in problem["axes"]], dtype=float)
        self.upper: Array = np.array([axis["upper"] for axis in problem["axes"]], dtype=float)
        self.sides: list[dict[str, Any]] = problem["sides"]
        self.unknowns: list[str] = [unknown["name"] for unknown in problem["unknowns"]]
        #: Each unknown is about `offset + scale * (something near 1)`.
        self.offset: Array = np.array([unknown["offset"] for unknown in problem["unknowns"]], dtype=float)
        self.scale: Array = np.array([unknown["scale"] for unknown in problem["unknowns"]], dtype=float)
        #: By unknown, for those that have one: where to start, as an expression in the axes alone.
        self.guesses = {
            index: Relation(unknown["guess"], unknown["scale"])
            for index, unknown in enumerate(problem["unknowns"])
            if "guess" in unknown
        }
        self.equations = [Relation(entry["residual"], entry["scale"]) for entry in problem["equations"]]
        self.conditions = [
            Relation(entry["residual"], entry["scale"], entry["side"]) for entry in problem["conditions"]
        ]
        self.constraints: list[dict[str, Any]] = problem["constraints"]
        self.random = np.random.default_rng(self.seed)
        self._channel = channel
        self._started = time.perf_counter()

    def require_plain_box(self) -> None:
        """Raises Unsupported unless `equations` and `conditions`, on a box, are the whole problem."""
        if any(side["shape"] != "plane" for side in self.sides):
            raise Unsupported("the domain is not a box")
        if self.constraints or any(side["periodic"] for side in self.sides):
            raise Unsupported("periodic sides and point constraints are not handled")

    def onto(self, side: int | None, points: Array) -> Array:
        """The points, moved onto a side of a box."""
        moved = points.copy()
        if side is not None:
            axis = self.sides[side]["axis"]
            moved[:, axis] = (self.upper if self.sides[side]["upper"] else self.lower)[axis]
        return moved

    def sample(self, count: int, side: int | None = None) -> Array:
        """Uniform random points inside a box, or on one of its sides."""
        self.require_plain_box()
        return self.onto(side, self.random.uniform(self.lower, self.upper, (count, len(self.axes))))

    def end_setup(self) -> None:
        """What came before counts as `time.setup`."""
        self._channel.send("setup_done")

    def out_of_time(self) -> bool:
        """Whether `max_seconds` is spent."""
        return bool(time.perf_counter() - self._started > self.options.get("max_seconds", math.inf))

    def checkpoint(self, step: int, loss: float, predict: Predict, residual_evaluations: int = 0) -> None:
        """Adds to the history. The scoring is off the clock."""
        self._channel.send("checkpoint", step=step, loss=_finite(loss), residual_evaluations=residual_evaluations)
        seconds = self._channel.answer(Result(predict))["seconds"]
        self._started = time.perf_counter() - seconds


def serve(
    solve: Callable[[Task], Result],
    load: Callable[[Task, Path], Predict] | None = None,
    features: Sequence[str] = (),
) -> None:
    """Runs the method. Call it after the imports, which are then timed apart from solving.

    List "guess" in `features` if the method starts from `Task.guesses`; otherwise such problems are unsupported.
    """
    channel = _Channel()
    channel.send("ready", protocol=PROTOCOL, features=list(features))
    message = json.loads(sys.stdin.readline())
    try:
        task = Task(message, channel)
        if message["type"] == "solve":
            result = solve(task)
            counts = {name: int(getattr(result, name)) for name in ("steps", "unknowns", "residual_evaluations")}
            channel.send("solved", loss=_finite(result.loss), points=result.points, **counts)
        elif load is None:
            raise Unsupported("the method saves its solution, but gives serve() no way to load it")
        else:
            result = Result(load(task, Path(message["path"])))
            channel.send("loaded")
        channel.answer(result)
    except Unsupported as reason:
        channel.send("unsupported", message=str(reason))
    except Exception as error:
        traceback.print_exc()
        channel.send("failed", message=f"{type(error).__name__}: {error}")
