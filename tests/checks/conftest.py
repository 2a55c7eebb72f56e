import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def pdetrial():
    def run(*arguments, cwd, status=0):
        done = subprocess.run([ROOT / "build/bin/pdetrial", *arguments], cwd=cwd, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
