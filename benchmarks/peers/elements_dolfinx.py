"""DOLFINx on one of our problems, with the elements of `fem`. Prints [seconds, unknowns, check].

usage: mpiexec -n RANKS python elements_dolfinx.py poisson|cavity|holes|elasticity GRID

The check is an error, or a value where there is no exact solution. Each is first solved on a small grid, which compiles
its forms.
"""

import json
import sys
import time
from typing import Any

import basix.ufl
import gmsh
import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem import petsc
from dolfinx.io.gmsh import model_to_mesh
from mpi4py import MPI
from petsc4py import PETSc

WORLD = MPI.COMM_WORLD
# The cheap coarsening and interpolation that hypre recommends; PETSc's defaults are slower.
BOOMER = {"ksp_type": "cg", "ksp_rtol": 1e-10, "pc_type": "hypre", "pc_hypre_boomeramg_strong_threshold": 0.5}
BOOMER |= {"pc_hypre_boomeramg_coarsen_type": "HMIS", "pc_hypre_boomeramg_interp_type": "ext+i"}
BOOMER |= {"pc_hypre_boomeramg_P_max": 4}
Result = tuple[float, int, float]


def boundary_dofs(space: Any, domain: Any) -> Any:
    faces = domain.topology.dim - 1
    domain.topology.create_connectivity(faces, faces + 1)
    return fem.locate_dofs_topological(space, faces, mesh.exterior_facet_indices(domain.topology))


def count(space: Any) -> int:
    return int(space.dofmap.index_map.size_global * space.dofmap.index_map_bs)


def integral(integrand: Any) -> float:
    return float(WORLD.allreduce(fem.assemble_scalar(fem.form(integrand * ufl.dx(degree=6)))))


def solver_for(matrix: Any, options: dict[str, Any]) -> Any:
    solver = PETSc.KSP().create(WORLD)
    solver.setOptionsPrefix(f"solver{matrix.getSize()[0]}_")
    for name, value in options.items():
        PETSc.Options(solver.getOptionsPrefix())[name] = value
    solver.setOperators(matrix)
    solver.setFromOptions()
    return solver


def poisson(grid: int) -> Result:
    before = time.perf_counter()
    square = mesh.create_unit_square(WORLD, grid - 1, grid - 1, ghost_mode=mesh.GhostMode.none)
    space = fem.functionspace(square, ("Lagrange", 2))
    u, v, x = ufl.TrialFunction(space), ufl.TestFunction(space), ufl.SpatialCoordinate(square)
    solution = petsc.LinearProblem(
        ufl.dot(ufl.grad(u), ufl.grad(v)) * ufl.dx,
        2 * np.pi**2 * ufl.sin(np.pi * x[0]) * ufl.sin(np.pi * x[1]) * v * ufl.dx(degree=4),
        bcs=[fem.dirichletbc(0.0, boundary_dofs(space, square), space)],
        petsc_options=BOOMER,
        petsc_options_prefix=f"grid{grid}_",
    ).solve()
    seconds = time.perf_counter() - before
    errors = solution.x.array - np.sin(np.pi * space.tabulate_dof_coordinates()[:, :2]).prod(1)
    return seconds, count(space), float(np.sqrt(np.mean(errors**2)))


def elasticity(grid: int) -> Result:
    """The check is the relative L2 error of u. BoomerAMG by unknowns is faster here than GAMG with the rigid modes."""
    before = time.perf_counter()
    cube = mesh.create_unit_cube(WORLD, *[grid - 1] * 3, ghost_mode=mesh.GhostMode.none)
    space = fem.functionspace(cube, ("Lagrange", 2, (3,)))
    u, v, (x, y, z) = ufl.TrialFunction(space), ufl.TestFunction(space), ufl.SpatialCoordinate(cube)
    exact = ufl.sin(np.pi * x) * ufl.sin(np.pi * y) * ufl.sin(np.pi * z) * ufl.as_vector([1, x, y - z])

    def stress(displacement: Any) -> Any:
        return 2 * ufl.sym(ufl.grad(displacement)) + 1.5 * ufl.div(displacement) * ufl.Identity(3)

    solution = petsc.LinearProblem(
        ufl.inner(stress(u), ufl.grad(v)) * ufl.dx,
        -ufl.dot(ufl.div(stress(exact)), v) * ufl.dx(degree=4),
        bcs=[fem.dirichletbc(np.zeros(3), boundary_dofs(space, cube), space)],
        petsc_options=BOOMER | {"ksp_rtol": 1e-7},
        petsc_options_prefix=f"grid{grid}_",
    ).solve()
    seconds = time.perf_counter() - before
    return seconds, count(space), (integral((solution[0] - exact[0]) ** 2) / integral(exact[0] ** 2)) ** 0.5


def flow_on(grid: int, reynolds_numbers: list[float], coarse: Any = None) -> Any:
    """Newton's method, which keeps MUMPS's factors for as long as each correction is a tenth of the last."""
    square = mesh.create_unit_square(WORLD, grid - 1, grid - 1, ghost_mode=mesh.GhostMode.none)
    elements = [
        basix.ufl.element("Lagrange", "triangle", degree, shape=shape) for degree, shape in [(3, (2,)), (2, ())]
    ]
    space = fem.functionspace(square, basix.ufl.mixed_element(elements))
    flow, change, viscosity = fem.Function(space), fem.Function(space), fem.Constant(square, 1.0)
    cells = np.arange(square.topology.index_map(2).size_local, dtype=np.int32)
    parts = [space.sub(part).collapse() for part in range(2)]
    for part, (own, dofs) in enumerate(parts if coarse else []):
        start, given = fem.Function(own), coarse.sub(part).collapse()
        start.interpolate_nonmatching(given, cells, fem.create_interpolation_data(own, given.function_space, cells))
        start.x.scatter_forward()
        flow.x.array[np.ravel(dofs)] = start.x.array
    lid = fem.Function(parts[0][0])
    lid.interpolate(lambda x: np.stack([np.isclose(x[1], 1) * (1 - np.cosh(50 * x[0] - 25) / np.cosh(25)), 0 * x[0]]))
    centre = fem.locate_dofs_geometrical((space.sub(1), parts[1][0]), lambda x: np.hypot(*(x[:2] - 0.5)) < 1e-9)
    given_values = [
        fem.dirichletbc(lid, boundary_dofs((space.sub(0), parts[0][0]), square), space.sub(0)),
        fem.dirichletbc(fem.Function(parts[1][0]), centre, space.sub(1)),
    ]
    petsc.set_bc(flow.x.petsc_vec, given_values)
    flow.x.scatter_forward()
    (u, p), (v, q) = ufl.split(flow), ufl.TestFunctions(space)
    momentum = viscosity * ufl.inner(ufl.grad(u), ufl.grad(v)) + ufl.dot(ufl.grad(u) * u, v) - p * ufl.div(v)
    weak = (momentum - q * ufl.div(u)) * ufl.dx(degree=6)
    residual, jacobian = fem.form(weak), fem.form(ufl.derivative(weak, flow))
    matrix = petsc.create_matrix(jacobian)
    solver = solver_for(matrix, {"ksp_type": "preonly", "pc_type": "lu", "pc_factor_mat_solver_type": "mumps"})
    for number in reynolds_numbers:
        viscosity.value, size, contraction = 1 / number, np.inf, 1.0
        while size > 1e-9 * flow.x.petsc_vec.norm():
            if contraction > 0.1 or coarse is None:
                matrix.zeroEntries()
                petsc.assemble_matrix(matrix, jacobian, bcs=given_values).assemble()
            right_side = petsc.assemble_vector(residual)
            right_side.ghostUpdate(PETSc.InsertMode.ADD, PETSc.ScatterMode.REVERSE)
            petsc.set_bc(right_side, given_values, alpha=0.0)
            solver.solve(right_side, change.x.petsc_vec)
            change.x.scatter_forward()
            flow.x.array[:] -= change.x.array
            contraction, size = change.x.petsc_vec.norm() / size, change.x.petsc_vec.norm()
    return flow


def cavity(grid: int) -> Result:
    """It starts from a grid with a quarter of the cells along an axis, as `fem` does. The check is u at the centre."""
    before = time.perf_counter()
    numbers = [100.0, 400.0, 1000.0] if grid > 50 else [10.0]
    flow = flow_on(grid, numbers[-1:], flow_on(1 + (grid - 1) // 4, numbers))
    seconds = time.perf_counter() - before
    velocity = flow.sub(0).collapse()
    at_centre = np.hypot(*(velocity.function_space.tabulate_dof_coordinates()[:, :2] - 0.5).T) < 1e-9
    return seconds, count(flow.function_space), float(WORLD.allreduce(list(velocity.x.array[::2][at_centre]))[0])


def plate_with_holes(grid: int) -> Any:
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    if WORLD.rank == 0:
        shapes = gmsh.model.occ
        holes = [(2, shapes.addDisk(0.4 * (i + 1), (0.3, 0.7)[i % 2], 0, 0.15, 0.15)) for i in range(4)]
        plate = shapes.cut([(2, shapes.addRectangle(0, 0, 0, 2, 1))], holes)[0][0]
        shapes.synchronize()
        gmsh.model.addPhysicalGroup(2, [plate[1]], 1)
        for bound in ("Min", "Max"):
            gmsh.option.setNumber(f"Mesh.MeshSize{bound}", 2 / (grid - 1))
        gmsh.model.mesh.generate(2)
        gmsh.model.mesh.setOrder(2)
    plate = model_to_mesh(gmsh.model, WORLD, 0, gdim=2).mesh
    gmsh.finalize()
    return plate


def holes(grid: int, steps: int = 20) -> Result:
    """The same scheme in time as `fem`, with a mesh that is made off the clock. The check is the final error."""
    tableau = [
        [1 / 4],
        [1 / 2, 1 / 4],
        [17 / 50, -1 / 25, 1 / 4],
        [371 / 1360, -137 / 2720, 15 / 544, 1 / 4],
        [25 / 24, -49 / 48, 125 / 16, -85 / 12, 1 / 4],
    ]
    plate, step = plate_with_holes(grid), 0.1 / steps
    before = time.perf_counter()
    space = fem.functionspace(plate, ("Lagrange", 2))
    u, v, solution = ufl.TrialFunction(space), ufl.TestFunction(space), fem.Function(space)
    solution.interpolate(lambda x: np.cos(3 * x[0]) * np.cos(4 * x[1]))
    start, edge = solution.x.petsc_vec.array.copy(), boundary_dofs(space, plate)
    mass, matrix = (
        petsc.assemble_matrix(fem.form(integrand * ufl.dx))
        for integrand in (u * v, u * v + step / 4 * ufl.dot(ufl.grad(u), ufl.grad(v)))
    )
    mass.assemble()
    matrix.assemble()
    edge = edge[edge < len(start)]
    given, right_side, source, stage = (mass.createVecLeft() for _ in range(4))
    given.array[edge] = start[edge]
    matrix.zeroRowsColumnsLocal(edge, 1.0, given, source)
    lift = source.array.copy()  # the given values keep their shape, so one product serves all times
    solver = solver_for(matrix, {"ksp_type": "preonly", "pc_type": "cholesky", "pc_factor_mat_solver_type": "mumps"})
    values = start
    for level in range(steps):
        changes: list[Any] = []
        for row in tableau:
            source.array[:] = values + sum(weight * change for weight, change in zip(row, changes, strict=False))
            mass.mult(source, right_side)
            right_side.array[edge] = 0
            right_side.array[:] += np.exp(-25 * step * (level + sum(row))) * lift
            solver.solve(right_side, stage)
            changes.append(4 * (stage.array - source.array))
        values = stage.array.copy()
    seconds = time.perf_counter() - before
    solution.x.array[: len(values)] = values
    solution.x.scatter_forward()
    x, y = ufl.SpatialCoordinate(plate)
    exact = np.exp(-2.5) * ufl.cos(3 * x) * ufl.cos(4 * y)
    return seconds, count(space), (integral((solution - exact) ** 2) / integral(exact**2)) ** 0.5


solve = {"poisson": poisson, "cavity": cavity, "holes": holes, "elasticity": elasticity}[sys.argv[1]]
solve(9)
result = solve(int(sys.argv[2]))
if WORLD.rank == 0:
    print(json.dumps(result))
