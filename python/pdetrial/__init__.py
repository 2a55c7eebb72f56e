"""Solves, scores and compares PDE solvers, neural and classical, on the same problems.

Bad input raises InputError, and Ctrl-C stops any call. Notices go to the logger "pdetrial".
"""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from . import _library
from ._arguments import Path, Source, to_json, to_paths, to_seed
from ._library import InputError
from ._results import Comparison, Inspection, Result

if TYPE_CHECKING:
    import pandas

__all__ = ["Comparison", "InputError", "Inspection", "Result", "check", "compare", "load", "run", "solution", "solve"]
__version__ = _library.version
InputError.__module__ = __name__

#: Gets the share of the work that is done, and what is being done.
Progress = Callable[[float, str], object]

_cases = _library.LastCase()


def _frame(columns: dict[str, Any]) -> "pandas.DataFrame":
    import pandas  # here, since it takes longer to import than most solves take

    return pandas.DataFrame(columns)


def solve(
    problem: Source,
    method: Path,
    *,
    parameters: Mapping[str, float | str] | None = None,
    seed: int = 0,
    repeats: int = 1,
    extra: Mapping[str, Any] | None = None,
    out: Path | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **options: float | str | bool | None,
) -> Result:
    """One run, of a built-in method or a method's folder. Further keywords are the method's options, as in `grid=33`.

    A run that does not succeed raises nothing: its record's `status` and `message` say what happened. With `out`, the
    run is added to that output folder.
    """
    given = {name: value for name, value in options.items() if value is not None}
    return Result(
        _library.solve(
            _cases,
            problem=to_json(problem),
            parameters=to_json(parameters or {}),
            method=os.fspath(method),
            settings=to_json(given),
            extra=to_json(extra or {}),
            seed=to_seed(seed),
            repeats=repeats,
            out=out or "",
            force=force,
            progress=progress,
        )
    )


def check(problem: Source, *, parameters: Mapping[str, float | str] | None = None) -> Inspection:
    """What was understood of a problem, and which methods apply. A faulty one raises InputError."""
    return Inspection(_library.check(to_json(problem), to_json(parameters or {})))


def run(
    study: Source,
    out: Path | None = None,
    *,
    jobs: int = 1,
    seeds: int | None = None,
    seed: int | None = None,
    with_methods: Path | Sequence[Path] = (),
    tables: Sequence[int] = (),
    quick: bool = False,
    executor: Literal["local", "slurm"] = "local",
    wait: bool = False,
    retry_failed: bool = False,
    force: bool = False,
    page: bool = True,
    progress: Progress | None = None,
) -> "pandas.DataFrame":
    """Does a study's runs that `out` lacks, writes its tables, and returns the finished runs as `load` does.

    `out` is by default out/NAME. The keywords are the flags of `pdetrial run` and `pdetrial reproduce`.
    """
    if executor not in ("local", "slurm"):
        raise InputError(f"executor must be local or slurm, not '{executor}'")
    shown = {"seeds": seeds, "seed": seed, "with_methods": to_paths(with_methods), "tables": tables, "quick": quick}
    words = [repr(os.fspath(study)) if isinstance(study, str | os.PathLike) else "{...}"]
    words += [f"{name}={value!r}" for name, value in shown.items() if value]
    return _frame(
        _library.run_study(
            study=to_json(study),
            out=out or "",
            jobs=jobs,
            seeds=seeds,
            seed=None if seed is None else to_seed(seed),
            added_methods=to_paths(with_methods),
            tables=tables,
            quick=quick,
            slurm=executor == "slurm",
            wait=wait,
            retry_failed=retry_failed,
            force=force,
            page=page,
            command=f"pdetrial.run({', '.join(words)})",
            progress=progress,
        )
    )


def load(folders: Path | Sequence[Path]) -> "pandas.DataFrame":
    """The runs of one output folder or several: a row for each, with columns named as in results.csv."""
    return _frame(_library.load(to_paths(folders)))


def solution(folder: Path, id: str, *, trust: bool = False) -> Result:
    """A stored run, by its id. A user's method that is new to you, or has changed, is only run with `trust`."""
    return Result(_library.load_run(folder, id, trust))


def compare(folders: Path | Sequence[Path], baseline: str, *, metric: str = "error.relative_l2") -> Comparison:
    """Who wins against the baseline, a label or a variant, by how much, and whether the seeds bear it out."""
    return Comparison(_library.compare(to_paths(folders), baseline, metric))
