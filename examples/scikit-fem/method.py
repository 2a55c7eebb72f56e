"""scikit-fem on a u_xx + b u_yy + c u_x + d u_y + e u = f in a rectangle, with a and b constant and u given."""

from typing import Any

import numpy as np
import pdetrial_method as pm
import skfem

JETS = [(0, 0), (1, 1), (0,), (1,), ()]


def solve(task: pm.Task) -> pm.Result:
    task.require_plain_box()
    equation = task.equations[0]

    def residual(at: Any, values: dict[tuple[int, ...], float]) -> Any:
        return equation.evaluate(np, list(at), lambda _, axes: 0 * at[0] + values.get(axes, 0))

    def coefficients(at: Any) -> list[Any]:
        return [residual(at, {jet: 1}) - residual(at, {}) for jet in JETS]

    if (
        task.axes != ["x", "y"]
        or not equation.jets() <= {(0, jet) for jet in JETS}
        or any(c.jets() != {(0, ())} for c in task.conditions)
    ):
        raise pm.Unsupported("this example takes one second-order equation in x and y, with given values")
    probe = task.sample(50).T
    a, b, *_ = found = coefficients(probe)
    is_linear = np.allclose(residual(probe, dict.fromkeys(JETS, 3)) - residual(probe, {}), 3 * sum(found))
    if not (is_linear and np.allclose(a, a[0]) and np.allclose(b, b[0])):
        raise pm.Unsupported("this example takes a linear equation with constant diffusion")

    mesh = skfem.MeshTri.init_tensor(*np.linspace(task.lower, task.upper, task.options["grid"]).T)
    basis = skfem.Basis(mesh, getattr(skfem, f"ElementTriP{task.options['degree']}")())
    at = basis.global_coordinates().value
    _, _, c, d, e = coefficients(at)

    def form(u: Any, v: Any, _: Any) -> Any:
        return (
            -a[0] * u.grad[0] * v.grad[0] - b[0] * u.grad[1] * v.grad[1] + (c * u.grad[0] + d * u.grad[1] + e * u) * v
        )

    source = residual(at, {})
    matrix, load = skfem.BilinearForm(form).assemble(basis), skfem.LinearForm(lambda v, _: -source * v).assemble(basis)
    values, nodes = basis.zeros(), basis.doflocs.T
    for condition in task.conditions:
        on_side = (np.abs(task.onto(condition.side, nodes) - nodes) < 1e-9 * (task.upper - task.lower)).all(axis=1)
        values[on_side] = condition.given(np, list(nodes[on_side].T))
    task.end_setup()
    values = skfem.solve(*skfem.condense(matrix, load, x=values, D=basis.get_dofs()))

    def predict(points: pm.Array) -> pm.Array:
        margin = 1e-14 * (task.upper - task.lower)
        inside = np.clip(points, task.lower + margin, task.upper - margin)
        return np.concatenate(
            [basis.probes(part.T) @ values for part in np.array_split(inside, 1 + len(inside) // 200)]
        )

    return pm.Result(predict, unknowns=basis.N)


pm.serve(solve)
