"""A peer's whole full-batch Adam step on a bare residual. Prints its median seconds and its loss at fixed weights.

usage: step.py torch|jax heat|wave|biharmonic LAYERS WIDTH POINTS float32|float64

Weights and points follow a formula that benchmarks/engine_benchmark.cpp shares, so the losses can be compared.
"""

import functools
import itertools
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

peer, problem, precision = sys.argv[1], sys.argv[2], sys.argv[6]
layers, width, count = map(int, sys.argv[3:6])
Orders = tuple[int, int]
# The channels that the fused engine carries, in rising degree: sums of Taylor coefficients, each under its first term.
FIRST: list[dict[Orders, float]] = [{(0, 0): 1}, {(1, 0): 1}, {(0, 1): 1}]
PLATE: list[dict[Orders, float]] = [{(2, 0): 1}, {(1, 1): 1}, {(0, 2): 1}, {(3, 0): 1, (1, 2): 1 / 3}]
SUMS: dict[str, list[dict[Orders, float]]] = {
    "heat": [*FIRST[:2], {(2, 0): 1, (0, 1): -1 / 2}],
    "wave": [*FIRST, {(2, 0): 1, (0, 2): -1 / 4}],
    "biharmonic": [*FIRST, *PLATE, {(0, 3): 1, (2, 1): 1 / 3}, {(4, 0): 1, (2, 2): 1 / 3, (0, 4): 1}],
}
CHANNELS = {next(iter(terms)): terms for terms in SUMS[problem]}

points = (np.arange(1, count + 1)[:, None] * np.array([0.7548776662, 0.5698402910])) % 1
start, first = [], 0
for a, b in itertools.pairwise([2, *[width] * layers, 1]):
    flat = np.sin(np.arange(first, first + (a + 1) * b) ** 2.0) / math.sqrt(width)
    start.append((flat[: a * b].reshape(a, b), flat[a * b :]))
    first += flat.size
# The source of the biharmonic problem, from its exact solution e^x sin(pi y).
wave, slope = (np.exp(points[:, :1]) * f(np.pi * points[:, 1:]) for f in (np.sin, np.cos))
source = (np.pi**4 - 3 * np.pi**2 + 3) * wave + 3 * np.pi * slope + wave**2


def residual(u: Callable[[int, int], Any], load: Any) -> Any:
    if problem == "heat":
        return u(0, 1) - u(2, 0)
    if problem == "wave":
        return u(0, 2) - 4 * u(2, 0)
    return u(4, 0) + 2 * u(2, 2) + u(0, 4) + u(2, 0) + 2 * u(1, 1) + u(0, 2) + u(1, 0) + u(0, 1) + u(0, 0) ** 2 - load


def median_seconds(step: Callable[[], object]) -> float:
    step()
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        before = time.perf_counter()
        step()
        times.append(time.perf_counter() - before)
    return statistics.median(times)


def time_torch() -> tuple[float, float]:
    import torch

    def tensor(array: Any) -> Any:
        return torch.tensor(array, dtype=getattr(torch, precision))

    weights = [tensor(part).requires_grad_() for layer in start for part in layer]
    adam = torch.optim.Adam(weights, fused=True)
    axes, load = [tensor(points[:, i : i + 1]).requires_grad_() for i in (0, 1)], tensor(source)

    def loss() -> Any:
        values = 2 * torch.cat(axes, 1) - 1
        for i in range(0, 2 * layers + 1, 2):
            values = torch.addmm(weights[i + 1], values.tanh() if i else values, weights[i])
        known = {(0, 0): values}

        def u(i: int, j: int) -> Any:
            if (i, j) not in known:
                m, n = (i, j - 1) if j else (i - 1, j)
                along = torch.autograd.grad(u(m, n).sum(), axes, create_graph=True)  # one pass gives both axes
                known.setdefault((m + 1, n), along[0])
                known.setdefault((m, n + 1), along[1])
            return known[i, j]

        return (residual(u, load) ** 2).mean()

    def step() -> None:
        adam.zero_grad()
        loss().backward(inputs=weights)
        adam.step()

    value = loss().item()
    return median_seconds(step), value


def time_jax() -> tuple[float, float]:
    import jax
    import jax.numpy as jnp
    import optax

    jax.config.update("jax_enable_x64", precision == "float64")

    def by_jvp(weights: Any, at: Any) -> Callable[[int, int], Any]:
        def network(h: Any) -> Any:
            for i, (w, b) in enumerate(weights):
                h = (jnp.tanh(h) if i else 2 * h - 1) @ w + b
            return h

        def along(f: Any, axis: int) -> Any:
            return lambda p: jax.jvp(f, (p,), (jnp.zeros_like(p).at[:, axis].set(1),))[1]

        def u(i: int, j: int) -> Any:
            f = network
            for axis in [0] * i + [1] * j:
                f = along(f, axis)
            return f(at)

        return u

    def by_channels(weights: Any, at: Any, stacked: bool = False) -> Callable[[int, int], Any]:
        """The recurrences that the fused engine uses, with a product for each channel or one for all."""
        w, b = weights[0]
        z = {(0, 0): (2 * at - 1) @ w + b}
        for key, terms in CHANNELS.items():
            for axis in terms.keys() & {(1, 0), (0, 1)}:
                z[key] = 2 * terms[axis] * w[axis[1]]
        for w, b in weights[1:]:
            a = {(0, 0): jnp.tanh(z[0, 0])}
            s = {(0, 0): 1 - a[0, 0] ** 2}
            for key, terms in list(CHANNELS.items())[1:]:
                pairs = [(p, q, terms.get((p[0] + q[0], p[1] + q[1]))) for p in CHANNELS for q in CHANNELS]
                a[key] = sum(c * sum(p) / sum(key) * z[p] * s[q] for p, q, c in pairs if c and sum(p) and p in z)
                s[key] = -sum(c * (1 if p == q else 2) * a[p] * a[q] for p, q, c in pairs if c and p <= q)
            products = jnp.stack(list(a.values())) @ w if stacked else [channel @ w for channel in a.values()]
            z = dict(zip(a, products, strict=True))
            z[0, 0] += b
        return lambda i, j: z[i, j] * (math.factorial(i) * math.factorial(j)) if (i, j) in z else 0

    def in_closed_form(weights: Any, at: Any) -> Callable[[int, int], Any]:
        """The heat or wave operator in one channel, by the second-order chain rule."""
        w, b = weights[0]
        z, slopes = (2 * at - 1) @ w + b, [2 * w[:1]] if problem == "heat" else [2 * w[:1], 2 * w[1:]]
        whole = 2 * w[1:] if problem == "heat" else 0
        for w, b in weights[1:]:
            a = jnp.tanh(z)
            s = 1 - a * a
            squares = -(slopes[0] ** 2) if problem == "heat" else slopes[1] ** 2 - 4 * slopes[0] ** 2
            z, whole = a @ w + b, (s * (whole - 2 * a * squares)) @ w
            slopes = [(s * slope) @ w for slope in slopes]
        return lambda i, _: 0 if i else whole

    def timed(derivatives: Any) -> tuple[float, float]:
        adam, weights = optax.adam(1e-3), jax.tree.map(jnp.asarray, start)
        state: list[Any] = [(weights, adam.init(weights)), None]
        data = jnp.asarray(points), jnp.asarray(source)

        @jax.jit
        def update(weights: Any, moments: Any, at: Any, load: Any) -> Any:
            def one(carried: Any, _: None) -> Any:
                loss = jax.value_and_grad(lambda w: (residual(derivatives(w, at), load) ** 2).mean())
                value, gradient = loss(carried[0])
                change, moments = adam.update(gradient, carried[1])
                return (optax.apply_updates(carried[0], change), moments), value

            return jax.lax.scan(one, (weights, moments), length=per_call)

        def call() -> None:
            state[:] = jax.block_until_ready(update(*state[0], *data))

        call()
        value = float(state[1][0])
        return median_seconds(call) / per_call, value

    per_call = 20 if count * width < 100_000 else 2  # steps, which keeps Python's dispatch off the clock
    forms: list[Any] = [by_channels, functools.partial(by_channels, stacked=True)]
    if problem != "biharmonic":
        forms += [by_jvp, in_closed_form]
    results = [timed(form) for form in forms]
    assert all(math.isclose(value, results[0][1], rel_tol=1e-3) for _, value in results), results
    return min(results)


print(json.dumps(time_torch() if peer == "torch" else time_jax()))
