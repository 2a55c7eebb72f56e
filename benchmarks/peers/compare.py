"""Times pdetrial and its peers one after the other, checks that they compute the same, and prints Markdown tables.

usage: compare.py [steps] [classical] [elements] [periodic] [deepxde] [budget]
"""

import json
import math
import os
import signal
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BIN = ROOT / "build/bin"
# pdetrial keeps the memory that it frees. Told to do the same, JAX and PyTorch are up to twice as fast.
os.environ.update(MALLOC_MMAP_MAX_="0", MALLOC_TRIM_THRESHOLD_=str(2**40))


def output_of(*command: object) -> Any:
    return json.loads(subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout)


def ours(name: str) -> Any:
    report = output_of(BIN / "pdetrial_benchmarks", f"--benchmark_filter=^{name}/", "--benchmark_format=json")
    return report["benchmarks"][0]


def require_close(what: str, mine: float, theirs: float, tolerance: float) -> None:
    if not math.isclose(mine, theirs, rel_tol=tolerance):
        sys.exit(f"{what} does not compute the same: {theirs} against our {mine}")


def row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def step_ratio(peer: str, case: list[object], mine: Any, tolerance: float) -> float | str:
    try:
        seconds, loss = output_of(sys.executable, HERE / "step.py", peer, *case)
    except subprocess.CalledProcessError as failure:
        if failure.returncode != -signal.SIGKILL:
            raise
        return "killed"  # by the kernel, for lack of memory
    require_close(peer, mine["first_loss"], loss, tolerance)
    return float(1e3 * seconds / mine["real_time"])


def steps() -> None:
    peak = max(ours("peak/float32")["flops"] for _ in range(5))
    print(f"Peak: {peak / 1e9:.0f} GFLOP/s in float32, and half that in float64.\n")
    row("problem", "network", "points", "precision", "pdetrial (ms)", "of peak", "JAX / ours", "PyTorch / ours")
    row(*["---"] * 8)
    for problem in ["heat", "wave", "biharmonic"]:
        for layers, width, points in [(3, 32, 625), (3, 32, 10_000), (5, 96, 625), (5, 96, 10_000)]:
            for precision, tolerance, rate in [("float32", 1e-3, peak), ("float64", 1e-9, peak / 2)]:
                mine = ours(f"step/{problem}/{layers}x{width}/{points}/{precision}/fused")
                case = [problem, layers, width, points, precision]
                ratios = [step_ratio(peer, case, mine, tolerance) for peer in ["jax", "torch"]]
                row(
                    problem,
                    f"{layers}×{width}",
                    points,
                    precision,
                    mine["real_time"],
                    f"{mine['flops'] / rate:.0%}",
                    *ratios,
                )


def in_environment(name: str, *command: object) -> list[object]:
    return ["env", f"PATH={ROOT / '.tools' / name / 'bin'}:{os.environ['PATH']}", "OMP_NUM_THREADS=1", *command]


def dolfinx(problem: str, grid: int) -> Any:
    ranks = len(os.sched_getaffinity(0))
    return output_of(
        *in_environment("dolfinx", "mpiexec", "-n", ranks, "python", HERE / "elements_dolfinx.py", problem, grid)
    )


def solved(problem: object, method: object, *arguments: object) -> Any:
    return output_of(BIN / "pdetrial", "solve", problem, "--method", method, "--json", *arguments)


def classical() -> None:
    row("work", "pdetrial (s)", "peer", "peer (s)", "peer / ours")
    row(*["---"] * 5)
    for title, problem, method, grid, peers in [
        ("fdm, Poisson, 1025²", "poisson-sine", "fdm", 1025, ["spsolve"]),
        ("fdm, variable coefficient, 1025²", HERE / "variable.toml", "fdm", 1025, ["spsolve-variable"]),
        ("fem, degree 2, 1,002,001 unknowns", "poisson-sine", "fem", 501, ["skfem-amg", "dolfinx"]),
    ]:
        record = solved(problem, method, "--grid", grid)
        for peer in peers:
            if peer == "dolfinx":
                seconds, _, error = dolfinx("poisson", grid)
            else:
                seconds, error = output_of(sys.executable, HERE / "classical.py", peer, grid)
            if max(error, record["error"]["nodal_rms"]) > 1e-9:  # below that, the solvers' tolerances show
                require_close(peer, record["error"]["nodal_rms"], error, 1e-3)
            row(title, record["time"]["total"], peer, seconds, seconds / record["time"]["total"])
    for grid in [65, 129]:
        record = solved(HERE / "variable-3d.toml", "fdm", "--grid", grid)
        row(f"fdm, variable coefficient, {grid}³ ({record['memory_mb']:.0f} MB)", record["time"]["total"], "", "", "")


def elements() -> None:
    row(
        "problem",
        "unknowns",
        "pdetrial (s)",
        "our check",
        "DOLFINx's unknowns",
        "DOLFINx (s)",
        "its check",
        "DOLFINx / ours",
    )
    row(*["---"] * 8)
    # The two meshers give about as many unknowns on the plate, and errors that agree as the schemes in time do.
    for name, problem, grid, their_grid, arguments, tolerance in [
        ("cavity", "cavity-smooth", 119, 119, ["--param", "Re=1000", "--probe", "0.5,0.5"], 1e-5),
        ("holes", HERE / "holes.toml", 407, 400, ["--set", "time_steps=20"], 0.5),
        ("elasticity", HERE / "elasticity.toml", 24, 24, [], 0.05),
    ]:
        record = solved(problem, "fem", "--grid", grid, *arguments)
        check = record["probes"][0]["values"]["u"] if name == "cavity" else record["errors"]["u"]["relative_l2"]
        seconds, unknowns, their_check = dolfinx(name, their_grid)
        require_close(name, check, their_check, tolerance)
        mine = record["time"]["total"]
        row(name, record["unknowns"], mine, check, unknowns, seconds, their_check, seconds / mine)


def periodic() -> None:
    row("problem", "solver", "seconds", "error", "settings", "exponax / this")
    row(*["---"] * 6)
    for problem in ["kdv", "kuramoto-sivashinsky", "gray-scott"]:
        reference = ROOT / f"build/{problem}.npy"
        subprocess.run([BIN / "pdetrial", "python", HERE / "periodic.py", "reference", problem, reference], check=True)
        script, arguments = HERE / "periodic.py", [problem, reference]
        results = {"exponax": output_of(sys.executable, script, "exponax", *arguments, 60)}
        most_seconds = results["exponax"][0]
        # It runs on one core, so it gets twice the time.
        results["Dedalus"] = output_of(
            *in_environment("dedalus", "python", script, "dedalus", *arguments, 2 * most_seconds)
        )
        results["spectral"] = output_of(BIN / "pdetrial", "python", script, "pdetrial", *arguments, 60)
        record = solved(problem, "spectral", "--set", "tolerance=1e-6")
        results["spectral, tolerance"] = [record["time"]["total"], record["error"]["relative_l2"], record["resolution"]]
        for solver, result in results.items():
            row(
                problem,
                solver,
                *([*result, most_seconds / result[0]] if result else ["over twice exponax's", "", "", ""]),
            )


def deepxde() -> None:
    subprocess.run([BIN / "pdetrial", "install", ROOT / "examples/deepxde"], check=True)
    row("problem", "DeepXDE's error", "DeepXDE (s)", "gauss-newton's steps", "gauss-newton (s)", "DeepXDE / ours")
    row(*["---"] * 6)
    for problem in ["heat", "wave"]:
        theirs = solved(problem, ROOT / "examples/deepxde")
        goal, seconds = theirs["error"]["relative_l2"], theirs["time"]["total"]
        for count in range(10, 300, 10):
            runs = [solved(problem, "gauss-newton", "--seed", seed, "--set", f"steps={count}") for seed in range(3)]
            if statistics.median(run["error"]["relative_l2"] for run in runs) <= goal:
                mine = statistics.median(run["time"]["total"] for run in runs)
                row(problem, goal, seconds, count, mine, seconds / mine)
                break


def budget() -> None:
    row("problem", "relative L2, median of 3 seeds", "least", "greatest", "median seconds")
    row(*["---"] * 5)
    for problem in ["poisson-sine", "heat", "wave", "kovasznay", "burgers"]:
        runs = [solved(problem, "gauss-newton", "--seed", seed, "--set", "max_seconds=60") for seed in range(3)]
        least, middle, greatest = sorted(run["error"]["relative_l2"] for run in runs)
        row(problem, middle, least, greatest, statistics.median(run["time"]["total"] for run in runs))


PARTS = {part.__name__: part for part in (steps, classical, elements, periodic, deepxde, budget)}
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
    print()
