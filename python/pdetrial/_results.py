"""What the functions return."""

import base64
import html
import runpy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._arguments import Path

Expressions = str | Sequence[str] | None


def _listed(expressions: Expressions) -> list[str]:
    return [expressions] if isinstance(expressions, str) else list(expressions or ())


class Result:
    """One run: its record and, if it succeeded, its solution. In a notebook it draws itself."""

    def __init__(self, run: _library.Run) -> None:
        self._run = run
        #: As `pdetrial solve --json` prints it.
        self.record: dict[str, Any] = run.record()
        #: The lower and the upper bound of each axis, in the order x, y, z, t.
        self.axes: dict[str, tuple[float, float]] = dict(run.axes())
        self.unknowns: list[str] = run.unknowns()

    def _table(self, points: ArrayLike) -> NDArray[np.float64]:
        named: Any = points
        if hasattr(points, "columns") and set(self.axes) <= set(named.columns):
            points = named[list(self.axes)]
        table = np.ascontiguousarray(points, dtype=np.float64)
        if table.ndim == 1:  # points on a line, or else one point
            return table[:, np.newaxis] if len(self.axes) == 1 else table[np.newaxis]
        if table.ndim != 2:
            raise _library.InputError(f"the points need a row each, and these have the shape {table.shape}")
        return table

    def evaluate(self, points: ArrayLike, expression: Expressions = None) -> NDArray[np.float64]:
        """The solution at points, which have a row each, in the order of `axes`; a DataFrame's columns go by name.

        It gives a column for each unknown. With an expression in the problem's names, such as "k*u_x", it gives one
        value for each row, and with a list of them a column for each.
        """
        values = np.asarray(self._run.evaluate(self._table(points), _listed(expression)))
        return values[:, 0] if isinstance(expression, str) else values

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """For each point, whether it lies in the domain or on its boundary."""
        table = self._table(points)
        inside = np.zeros(len(table), dtype=bool)
        inside[self._run.rows_inside(table)] = True
        return inside

    def export(self, file: Path, expression: Expressions = None) -> None:
        """Writes the unknowns, or expressions, on a regular grid to a .csv or .vtk file."""
        self._run.export(file, _listed(expression))

    def __repr__(self) -> str:
        return self._run.summary().rstrip()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        page = f"<pre>{html.escape(repr(self))}</pre>"
        if not self._run.has_solution():
            return {"text/plain": repr(self), "text/html": page}
        renderer = runpy.run_path(_library.renderer)
        picture = base64.b64encode(renderer["to_png"](renderer["to_svg"](self._run.figure()))).decode()
        page += f'<img src="data:image/png;base64,{picture}" alt="the solution" style="width: 100%; max-width: 50em">'
        return {"text/plain": repr(self), "text/html": page, "image/png": picture}


class _Printed(dict[str, Any]):
    """A dictionary that shows itself as the command line prints it."""

    def __init__(self, fields: dict[str, Any], text: str) -> None:
        super().__init__(fields)
        self._text = text.rstrip()

    def __repr__(self) -> str:
        return self._text


class Inspection(_Printed):
    """What was understood of a problem, and under "methods" which of them apply."""

    def __init__(self, inspection: _library.Inspection) -> None:
        super().__init__(inspection.fields(), inspection.text())


class Comparison(_Printed):
    """The fields that `pdetrial compare --json` prints."""

    def __init__(self, comparison: _library.Comparison) -> None:
        super().__init__(comparison.fields(), comparison.text())
        self._html = comparison.html()

    def _repr_html_(self) -> str:
        return self._html
