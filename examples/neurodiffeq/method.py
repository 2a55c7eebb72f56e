"""NeuroDiffEq with its own conditions, jittered grid and choice of the best network."""

import sys
from collections.abc import Callable

import pdetrial_method as pm
import torch
from neurodiffeq.conditions import IBVP1D, DirichletBVP2D
from neurodiffeq.generators import Generator2D, ResampleGenerator
from neurodiffeq.solvers import Solver2D
from neurodiffeq.utils import set_tensor_type

sys.path.append("..")
import common  # noqa: E402

set_tensor_type(device="cpu", float_bits=32)


def solve(task: pm.Task) -> pm.Result:
    common.require_scalar_box(task, axes=2)
    given = common.values_by_side(task)
    (x0, y0), (x1, y1) = task.lower.tolist(), task.upper.tolist()

    def along(side: str) -> Callable[[torch.Tensor], torch.Tensor]:
        return lambda s: given[side].given(torch, [s, s])  # a side's data do not use the coordinate across it

    if "initial" in given:
        condition = IBVP1D(x0, x1, y0, along("initial"), x_min_val=along("left"), x_max_val=along("right"))
    else:
        condition = DirichletBVP2D(x0, along("left"), x1, along("right"), y0, along("bottom"), y1, along("top"))
    # pdetrial's multiplier peaks at 1, and the library's at 1/4 along each axis of space.
    network = common.Network(task, factor=4 / 0.632 if "initial" in given else 16)
    grid, batch, equation = task.options["grid"], task.options["batch"], task.equations[0]
    solver = Solver2D(
        lambda u, x, y: [equation.residual([x, y], [u]) / equation.scale ** task.options["scaled"]],
        [condition],
        nets=[network],
        train_generator=ResampleGenerator(Generator2D((grid, grid), (x0, y0), (x1, y1)), size=batch),
        valid_generator=Generator2D((32, 32), (x0, y0), (x1, y1), method="equally-spaced"),
        optimizer=common.adam(task, network.parameters()),
        n_batches_valid=1,
    )
    task.end_setup()
    for step in range(1, task.options["steps"] + 1):
        solver.run_train_epoch()  # one step
        if step % -(-grid * grid // batch) == 0 or step == task.options["steps"]:
            solver.run_valid_epoch()
    solution = solver.get_solution(best=True)
    predict = common.predictor(lambda points: solution(points[:, 0], points[:, 1]))
    return pm.Result(predict, solver.lowest_loss, step, common.count(network.parameters()), step * batch)


pm.serve(solve)
