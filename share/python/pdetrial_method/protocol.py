"""The messages to and from pdetrial."""

import json
import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from .relations import Array

PROTOCOL = 1

#: From a row of coordinates for each point to a row of the unknowns' values.
Predict = Callable[[Array], Any]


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


class Channel:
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


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
