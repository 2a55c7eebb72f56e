"""A peer's assembly and solve of -div(k grad u) = f on the unit square. Prints its seconds and its nodal RMS error.

usage: classical.py spsolve|spsolve-variable|skfem-amg GRID

The solution is sin(pi x) sin(pi y); k is 1, or 1 + x y where it is variable.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import pyamg
import skfem
from scipy import sparse
from scipy.sparse.linalg import spsolve
from skfem.models.poisson import laplace

peer, grid = sys.argv[1], int(sys.argv[2])
line = np.linspace(0, 1, grid)


def exact(x: Any, y: Any) -> Any:
    return np.sin(np.pi * x) * np.sin(np.pi * y)


def stencil(slope: float) -> Any:
    x, y, h = line[None, 1:-1], line[1:-1, None], line[1]
    west, east, south, north = (
        1 + slope * (x + i * h / 2) * (y + j * h / 2) for i, j in [(-1, 0), (1, 0), (0, -1), (0, 1)]
    )
    centre = (west + east + south + north).ravel()
    east[:, -1] = 0
    across, up = -east.ravel()[:-1], -north[:-1].ravel()
    matrix = sparse.diags([centre, across, across, up, up], [0, 1, -1, grid - 2, 2 - grid], format="csc")
    drift = y * np.cos(np.pi * x) * np.sin(np.pi * y) + x * np.sin(np.pi * x) * np.cos(np.pi * y)
    source = 2 * np.pi**2 * (1 + slope * x * y) * exact(x, y) - slope * np.pi * drift
    values = spsolve(matrix, h * h * source.ravel(), permc_spec="MMD_AT_PLUS_A")  # its best ordering here
    return values - exact(x, y).ravel()


def elements() -> Any:
    mesh = skfem.MeshTri.init_tensor(line, line)
    basis = skfem.Basis(mesh, skfem.ElementTriP2())
    load = skfem.LinearForm(lambda v, w: 2 * np.pi**2 * exact(*w.x) * v).assemble(basis)

    def solver(matrix: Any, right_side: Any) -> Any:
        hierarchy = pyamg.smoothed_aggregation_solver(matrix, strength=("symmetric", {"theta": 0.1}))
        return hierarchy.solve(right_side, tol=1e-10, accel="cg", maxiter=500)

    values = skfem.solve(*skfem.condense(laplace.assemble(basis), load, D=basis.get_dofs()), solver=solver)
    return values[: grid * grid] - exact(*mesh.p)


before = time.perf_counter()
errors = stencil(peer.endswith("variable")) if peer.startswith("spsolve") else elements()
print(json.dumps([time.perf_counter() - before, float(np.linalg.norm(errors)) / grid]))
