"""Python's values as the library takes them."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ._library import InputError

Path = str | os.PathLike[str]
#: A built-in name, a path, or a dictionary with what the file would have.
Source = Path | Mapping[str, Any]


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):  # the arrays and numbers of NumPy, pandas and PyTorch
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} is none of a number, a text, a list and a dictionary")


def to_json(value: Any) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None


def to_paths(paths: Path | Sequence[Path]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def to_seed(seed: int) -> int:
    if not 0 <= seed <= 2_000_000_000:
        raise InputError(f"seed must be from 0 to 2000000000, not {seed}")
    return seed
