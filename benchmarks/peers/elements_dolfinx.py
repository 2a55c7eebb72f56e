"""DOLFINx on poisson-sine with degree 2, by conjugate gradients and BoomerAMG. Prints its seconds and nodal RMS error.

usage: mpiexec -n RANKS python elements_dolfinx.py GRID
"""

import json
import sys
import time

import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI

SOLVER = {"ksp_type": "cg", "ksp_rtol": 1e-10, "pc_type": "hypre", "pc_hypre_boomeramg_strong_threshold": 0.5}
# The cheap coarsening and interpolation that hypre recommends; PETSc's defaults are slower.
SOLVER |= {"pc_hypre_boomeramg_coarsen_type": "HMIS", "pc_hypre_boomeramg_interp_type": "ext+i"}
SOLVER |= {"pc_hypre_boomeramg_P_max": 4}


def solve(grid: int) -> list[float]:
    before = time.perf_counter()
    square = mesh.create_unit_square(MPI.COMM_WORLD, grid - 1, grid - 1, ghost_mode=mesh.GhostMode.none)
    space = fem.functionspace(square, ("Lagrange", 2))
    square.topology.create_connectivity(1, 2)
    edge = fem.locate_dofs_topological(space, 1, mesh.exterior_facet_indices(square.topology))
    u, v, x = ufl.TrialFunction(space), ufl.TestFunction(space), ufl.SpatialCoordinate(square)
    load = 2 * np.pi**2 * ufl.sin(np.pi * x[0]) * ufl.sin(np.pi * x[1]) * v * ufl.dx(degree=4)
    solution = LinearProblem(
        ufl.dot(ufl.grad(u), ufl.grad(v)) * ufl.dx,
        load,
        bcs=[fem.dirichletbc(0.0, edge, space)],
        petsc_options=SOLVER,
        petsc_options_prefix=f"grid{grid}_",
    ).solve()
    seconds = time.perf_counter() - before
    at = space.tabulate_dof_coordinates()
    return [seconds, float(np.sqrt(np.mean((solution.x.array - np.sin(np.pi * at[:, :2]).prod(1)) ** 2)))]


solve(9)  # compiles the forms
result = solve(int(sys.argv[1]))
if MPI.COMM_WORLD.rank == 0:
    print(json.dumps(result))
