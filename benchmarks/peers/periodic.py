"""The least time in which a solver gets a periodic problem to 1e-6, over its grids, steps and schemes.

usage: periodic.py exponax|dedalus|pdetrial PROBLEM REFERENCE.npy MOST_SECONDS

The search is off the clock, and so is compilation. It prints [seconds, error, settings], or null if no run within
MOST_SECONDS gets there. With `reference` in place of a solver, it writes that file.
"""

import itertools
import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tomllib

GOAL = 1e-6
# The error is taken at this many even times, which are all that a peer stores.
TIMES = 20


@dataclass
class Problem:
    lower: float
    length: float
    duration: float
    sizes: list[int]
    initial: Callable[..., list[Any]]
    # Of u_t + convection u u_x + the sum of linear[k] times the k-th derivative = 0. None for Gray-Scott.
    convection: float | None = None
    linear: tuple[float, ...] = ()

    @property
    def axes(self) -> int:
        return 1 if self.convection else 2

    def line(self, count: int) -> Any:
        return self.lower + self.length * np.arange(count) / count

    @property
    def samples(self) -> Any:
        return self.line(509 if self.axes == 1 else 61)

    def initial_values(self, size: int) -> Any:
        return np.stack(self.initial(*np.meshgrid(*[self.line(size)] * self.axes, indexing="ij")))

    def at_samples(self, values: Any) -> Any:
        """The trigonometric interpolant along the last axes."""
        size = values.shape[-1]
        waves = np.exp(2j * np.pi * np.outer(np.fft.fftfreq(size, 1 / size), self.samples - self.lower) / self.length)
        interpolation = (np.fft.fft(np.eye(size)) @ waves).real / size
        for _ in range(self.axes):
            values = np.moveaxis(values @ interpolation, -1, -self.axes)
        return values


def spot(x: Any, y: Any) -> Any:
    return np.exp(-10 * (x**2 + y**2))


PROBLEMS = {
    "kdv": Problem(-1, 2, 1, [128, 160, 192, 256], lambda x: [np.cos(np.pi * x)], 1, (0, 0, 0, 0.022**2)),
    "kuramoto-sivashinsky": Problem(
        0,
        2 * np.pi,
        1,
        [192, 256, 320],
        lambda x: [np.cos(x) * (1 + np.sin(x))],
        100 / 16,
        (0, 0, 100 / 16**2, 0, 100 / 16**4),
    ),
    "gray-scott": Problem(-1, 2, 2, [96, 128], lambda x, y: [1 - spot(x + 0.05, y + 0.02), spot(x - 0.05, y - 0.02)]),
}
solver, name, reference_file = sys.argv[1:4]
problem = PROBLEMS[name]
# Takes the points along an axis and the steps between two times. Gives seconds, and values by time and unknown.
Run = Callable[[int, int], tuple[float, Any]]


def with_complex_weights(stepper: Any) -> Any:
    """exponax 0.2 keeps only the real parts of its weights, which leaves it of first order under dispersion."""
    import equinox

    slope = 2j * np.pi * np.arange(stepper.num_points // 2 + 1) / problem.length
    symbol = -sum(coefficient * slope**k for k, coefficient in enumerate(problem.linear))
    z = stepper.dt * symbol + np.exp(2j * np.pi * (np.arange(32)[:, None] + 0.5) / 32)
    half = (np.exp(z / 2) - 1) / z
    first = (np.exp(z) * (4 - 3 * z + z**2) - 4 - z) / z**3
    middle = (np.exp(z) * (z - 2) + 2 + z) / z**3
    last = (np.exp(z) * (4 - z) - 4 - 3 * z - z**2) / z**3
    weights = [stepper.dt * part.mean(0, keepdims=True) for part in (half, half, half, first, middle, last)]
    return equinox.tree_at(lambda old: [getattr(old._integrator, f"_coef_{k + 1}") for k in range(6)], stepper, weights)


def with_exponax(size: int, steps: int, **options: Any) -> tuple[float, Any]:
    import equinox
    import exponax
    import jax

    jax.config.update("jax_enable_x64", True)
    step = problem.duration / TIMES / steps
    if problem.convection:
        stepper = exponax.stepper.generic.GeneralConvectionStepper(
            *(1, problem.length, size, step),
            linear_coefficients=tuple(-float(coefficient) for coefficient in problem.linear),
            convection_scale=problem.convection,
            conservative=True,
            order=4,
            **options,
        )
        if any(problem.linear[1::2]):
            stepper = with_complex_weights(stepper)
    else:  # its reaction has the rate 1, so its time runs 1,000 times as fast
        stepper = exponax.stepper.reaction.GrayScott(
            2, problem.length, size, 1000 * step, diffusivity_1=2e-4, diffusivity_2=1e-4, order=4, **options
        )
    start = jax.numpy.asarray(problem.initial_values(size))
    rollout = equinox.filter_jit(exponax.rollout(exponax.RepeatedStepper(stepper, steps), TIMES)).lower(start).compile()
    before = time.perf_counter()
    values = np.asarray(rollout(start))
    return time.perf_counter() - before, problem.at_samples(values)


def with_dedalus(size: int, steps: int, scheme: str) -> tuple[float, Any]:
    import logging

    import dedalus.public as d3

    logging.disable(logging.INFO)
    axes = d3.CartesianCoordinates(*"xy"[: problem.axes])
    distributor = d3.Distributor(axes, dtype=np.float64)
    bounds, dealias = (problem.lower, problem.lower + problem.length), 1.5 if problem.convection else 1
    bases = [d3.RealFourier(axis, size=size, bounds=bounds, dealias=dealias) for axis in axes.coords]
    start = problem.initial_values(size)
    fields = {letter: distributor.Field(name=letter, bases=bases) for letter in "uv"[: len(start)]}
    equations = d3.IVP(list(fields.values()), namespace={**fields, "dx": lambda f: d3.Differentiate(f, axes["x"])})
    if problem.convection:
        terms = [f"{factor}*{'dx(' * k}u{')' * k}" for k, factor in enumerate(problem.linear) if factor]
        equations.add_equation(f"dt(u) + {' + '.join(terms)} = -{problem.convection / 2}*dx(u*u)")
    else:
        equations.add_equation("dt(u) - 0.2*lap(u) + 40*u = 40 - 1000*u*v*v")
        equations.add_equation("dt(v) - 0.1*lap(v) + 100*v = 1000*u*v*v")
    for field, values in zip(fields.values(), start, strict=True):
        field["g"] = values
    stepper, stored = equations.build_solver(scheme), []
    for index in range(TIMES * steps):
        stepper.step(problem.duration / TIMES / steps)
        if index == 0:  # the first step plans the transforms and factorises
            before = time.perf_counter()
        if (index + 1) % steps == 0:
            stored.append([field["g", 1].copy() for field in fields.values()])
    return time.perf_counter() - before, problem.at_samples(np.array(stored))


def with_pdetrial(**options: Any) -> tuple[float, Any]:
    import pdetrial

    times = problem.duration * np.arange(1, TIMES + 1) / TIMES
    *places, when = np.meshgrid(*[problem.samples] * problem.axes, times, indexing="ij")
    # The record's own error is not used, and a rough reference makes it quick.
    stated = tomllib.loads((Path(__file__).parents[2] / f"problems/catalog/{name}.toml").read_text())
    result = pdetrial.solve(stated | {"reference": {"tolerance": 0.01}}, "spectral", **options)
    if result.record["status"] != "ok":
        return 0.0, np.nan
    values = result.evaluate(np.stack([*places, when], -1).reshape(-1, problem.axes + 1))
    return result.record["time"]["total"], np.moveaxis(values.reshape(*when.shape, -1), (-2, -1), (0, 1))


def schemes() -> dict[str, Run]:
    if solver == "exponax":
        return {f"dealiasing {share:.2g}": partial(with_exponax, dealiasing_fraction=share) for share in (2 / 3, 1.0)}
    if solver == "dedalus":
        return {scheme: partial(with_dedalus, scheme=scheme) for scheme in ("RK443", "SBDF4")}
    return {"even steps": lambda size, steps: with_pdetrial(grid=size - 1, time_steps=TIMES * steps)}


def error_of(values: Any) -> float:
    reference = np.load(reference_file)
    others = (0, *range(2, reference.ndim))
    return float(np.sqrt(((values - reference) ** 2).sum(others) / (reference**2).sum(others)).max())


def runs_that_reach(run: Run, size: int, most_seconds: float) -> Iterator[tuple[float, float, int]]:
    """Doubles the steps while that helps, and then bisects them."""
    steps, before = 16, np.inf
    while True:
        seconds, values = run(size, steps)
        error = error_of(values)
        if error <= GOAL:
            break
        if seconds > most_seconds or 0.01 > error > before / 1.5 or steps > 10_000:
            return
        steps, before = 2 * steps, error
    yield seconds, error, steps
    for stride in (steps // 4, steps // 8, steps // 16):
        seconds, values = run(size, steps - stride)
        if (error := error_of(values)) <= GOAL:
            steps -= stride
            yield seconds, error, steps


def cheapest(most_seconds: float) -> list[object] | None:
    best = None
    for size, (scheme, run) in itertools.product(problem.sizes, schemes().items()):
        for seconds, error, steps in runs_that_reach(run, size, most_seconds):
            if seconds < most_seconds:
                most_seconds, best = seconds, [seconds, error, f"{size} points, {TIMES * steps} steps, {scheme}"]
    return best


if solver == "reference":
    np.save(reference_file, with_pdetrial(tolerance=GOAL / 30)[1])
else:
    with np.errstate(all="ignore"):
        print(json.dumps(cheapest(float(sys.argv[4]))))
