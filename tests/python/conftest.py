import subprocess
from pathlib import Path

import pdetrial
import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(pdetrial.__file__).parents[4] / "bin/pdetrial"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(*arguments):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=600)
