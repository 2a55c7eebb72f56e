"""PyDEns with its own ansatz and random points."""

import sys

import pdetrial_method as pm
import pydens
import torch

sys.path.append("..")
import common  # noqa: E402


def solve(task: pm.Task) -> pm.Result:
    common.require_scalar_box(task)
    given = common.values_by_side(task)
    initial = given.pop("initial", None)
    points = [torch.tensor(column) for column in task.sample(50).T]
    if any(task.lower != 0) or any(task.upper != 1) or any(c.given(torch, points).any() for c in given.values()):
        raise pm.Unsupported("this example takes the unit box, with zero on its sides")

    class Model(pydens.TorchModel):
        def __init__(self, **settings: object) -> None:
            super().__init__(**settings)
            # pdetrial's multiplier peaks at 1, and the library's at 1/4 in space and 0.231 in time.
            self.network = common.Network(task, factor=4 ** (len(given) // 2) / (0.231 if initial else 1))

        def forward(self, points: torch.Tensor) -> torch.Tensor:
            return self.anzatc(self.network(points), points)

    equation, steps = task.equations[0], task.options["steps"]
    solver = pydens.Solver(
        lambda u, *axes: equation.residual(axes, [u]) / equation.scale ** task.options["scaled"],
        ndims=len(task.axes),
        initial_condition=(lambda *axes: initial.given(torch, axes)) if initial else None,
        boundary_condition=0.0,
        model=Model,
    )
    solver.optimizer = common.adam(task, solver.model.parameters())
    task.end_setup()
    solver.fit(steps, task.options["batch"], optimizer=None)
    return pm.Result(
        common.predictor(solver.model), float(solver.losses[-1]), steps, common.count(solver.model.parameters())
    )


pm.serve(solve)
