"""Run by `./dev test-slurm`, which starts a Slurm whose arrays hold three tasks."""

import json
import subprocess
import time

STUDY = """
problems = ["heat", "poisson-sine"]
grids = [16]
seeds = 3

[slurm]
partition = "test"
time = "10"
memory = "2G"
cpus = 1
runs_per_task = 2

[[methods]]
method = "fdm"

[[methods]]
method = "nangs"
steps = 15000
threads = 1
"""


def queue(*options):
    return subprocess.check_output(["squeue", "--noheader", "--array", "--format=%i", *options], text=True).split()


def wait_until(holds):
    for _ in range(1500):
        if found := holds():
            return found
        time.sleep(0.1)
    raise TimeoutError


def errors_in(folder):
    return {run["id"]: run["error"] for run in json.loads((folder / "results.json").read_text())["runs"]}


def test_a_study_with_a_cancelled_task_ends_like_a_local_one(pdetrial, tmp_path):
    home = tmp_path / "it's 100% mine"
    home.mkdir()
    (home / "s.toml").write_text(STUDY)
    command = ["run", "s.toml", "--executor", "slurm", "--no-page"]

    assert pdetrial(*command, cwd=home).stderr.count("Submitted job") == 2  # four tasks, and three to an array
    assert "Submitted" not in pdetrial(*command, cwd=home).stderr
    assert len(queue("--states=all")) == 4

    subprocess.check_call(["scancel", wait_until(lambda: queue("--states=running"))[0]])
    wait_until(lambda: not queue())
    finished = {path: path.read_bytes() for path in (home / "out/s/runs").glob("*.json")}
    assert 0 < len(finished) < 8
    assert all(json.loads(text)["status"] == "ok" for text in finished.values())

    assert f"{8 - len(finished)} of 8 runs to do" in pdetrial(*command, "--wait", cwd=home).stderr
    assert all(path.read_bytes() == text for path, text in finished.items())
    pdetrial("run", "s.toml", "--out", "local", "--jobs", "2", "--no-page", cwd=home)
    assert len(errors_in(home / "local")) == 8
    assert errors_in(home / "out/s") == errors_in(home / "local")
