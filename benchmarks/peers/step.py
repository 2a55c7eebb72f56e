"""A peer's whole full-batch Adam step on a bare residual. Prints its median seconds and its loss at fixed weights.

usage: step.py torch|jax heat|wave|biharmonic LAYERS WIDTH POINTS float32|float64

Weights and points follow a formula that benchmarks/engine_benchmark.cpp shares, so the losses can be compared.
"""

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
NEEDED: list[Orders] = {
    "heat": [(0, 1), (2, 0)],
    "wave": [(0, 2), (2, 0)],
    "biharmonic": [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (4, 0), (2, 2), (0, 4)],
}[problem]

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

    def by_jets(weights: Any, at: Any) -> Callable[[int, int], Any]:
        """Taylor coefficients, by the recurrences that the fused engine uses."""
        orders = sorted({(i, j) for m, n in NEEDED for i in range(m + 1) for j in range(n + 1)}, key=sum)
        w, b = weights[0]
        z = {(0, 0): (2 * at - 1) @ w + b, (1, 0): 2 * w[:1], (0, 1): 2 * w[1:]}
        for w, b in weights[1:]:
            a = {(0, 0): jnp.tanh(z[0, 0])}
            s = {(0, 0): 1 - a[0, 0] ** 2}
            for m, n in orders[1:]:
                parts = [((i, j), (m - i, n - j)) for i in range(m + 1) for j in range(n + 1)]
                axis = 0 if m else 1
                a[m, n] = sum(p[axis] / (m, n)[axis] * z[p] * s[q] for p, q in parts if p[axis] and p in z)
                s[m, n] = -sum((1 if p == q else 2) * a[p] * a[q] for p, q in parts if p <= q)
            z = {order: a[order] @ w for order in orders}
            z[0, 0] += b
        return lambda i, j: z[i, j] * (math.factorial(i) * math.factorial(j))

    def by_summed_jets(weights: Any, at: Any) -> Callable[[int, int], Any]:
        """The wave operator in one channel, as the fused engine carries it."""
        w, b = weights[0]
        z, zx, zt, both = (2 * at - 1) @ w + b, 2 * w[:1], 2 * w[1:], 0
        for w, b in weights[1:]:
            a = jnp.tanh(z)
            s = 1 - a * a
            z, zx, zt, both = a @ w + b, (s * zx) @ w, (s * zt) @ w, (s * (both - 2 * a * (zt**2 - 4 * zx**2))) @ w
        return lambda i, _: 0 if i else both

    def timed(derivatives: Any) -> tuple[float, float]:
        adam, weights = optax.adam(1e-3), jax.tree.map(jnp.asarray, start)
        state, data = [weights, adam.init(weights), 0], (jnp.asarray(points), jnp.asarray(source))

        @jax.jit
        def update(weights: Any, moments: Any, at: Any, load: Any) -> Any:
            value, gradient = jax.value_and_grad(lambda w: (residual(derivatives(w, at), load) ** 2).mean())(weights)
            change, moments = adam.update(gradient, moments)
            return optax.apply_updates(weights, change), moments, value

        def step() -> None:
            state[:] = jax.block_until_ready(update(state[0], state[1], *data))

        step()
        value = float(state[2])
        return median_seconds(step), value

    forms = {"heat": [by_jvp, by_jets], "wave": [by_jvp, by_jets, by_summed_jets], "biharmonic": [by_jets]}[problem]
    return min(map(timed, forms))


print(json.dumps(time_torch() if peer == "torch" else time_jax()))
