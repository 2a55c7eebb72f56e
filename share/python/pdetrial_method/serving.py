"""A method's life: one task, and then questions about its solution."""

import json
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from .protocol import PROTOCOL, Channel, Predict, Result, finite
from .relations import Unsupported
from .task import Task


def serve(
    solve: Callable[[Task], Result],
    load: Callable[[Task, Path], Predict] | None = None,
    features: Sequence[str] = (),
) -> None:
    """Runs the method. Call it after the imports, which are then timed apart from solving.

    `features` lists those of FEATURES that the method handles. A problem that needs another is unsupported.
    """
    channel = Channel()
    channel.send("ready", protocol=PROTOCOL, features=list(features))
    message = json.loads(sys.stdin.readline())
    try:
        task = Task(message, channel, features)
        if message["type"] == "solve":
            result = solve(task)
            counts = {name: int(getattr(result, name)) for name in ("steps", "unknowns", "residual_evaluations")}
            channel.send("solved", loss=finite(result.loss), points=result.points, **counts)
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
