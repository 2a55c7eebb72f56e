"""Times the module's calls beside the same calls in C++. Its argument is the program pdetrial_benchmarks."""

import json
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import pdetrial

ROUNDS = 3


def in_cpp(program: str, name: str) -> float:
    command = [program, "--benchmark_format=json", f"--benchmark_filter=^{name.replace('*', '[*]')}/real_time"]
    return float(json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["benchmarks"][0]["real_time"])


def in_python(call: Callable[[], object]) -> float:
    call()
    count, seconds = timeit.Timer(call).autorange()
    return 1000 * seconds / count


def same_call(name: str) -> Callable[[], object]:
    _, kind, first, second = name.split("/")
    if kind == "solve":
        return partial(pdetrial.solve, first, second, grid=9)
    points = np.random.default_rng(0).random((1_000_000, 2))
    return partial(pdetrial.solve("poisson-sine", first, grid=33).evaluate, points, second)


def main(program: str) -> None:
    listed = subprocess.check_output([program, "--benchmark_list_tests", "--benchmark_filter=^library/"], text=True)
    print("| call | C++ (ms) | Python (ms) | added (ms) | Python / C++ |\n| --- | ---: | ---: | ---: | ---: |")
    for name in listed.replace("/real_time", "").split():
        call = same_call(name)
        cpp, python = np.median([(in_cpp(program, name), in_python(call)) for _ in range(ROUNDS)], axis=0)
        print(f"| {name} | {cpp:.3g} | {python:.3g} | {python - cpp:.2g} | {python / cpp:.2f} |", flush=True)


main(sys.argv[1])
