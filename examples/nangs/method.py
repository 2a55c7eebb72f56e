"""Nangs with a penalty for each condition, on batches from the fixed mesh that the survey describes."""

import math
import sys

import nangs
import numpy as np
import pdetrial_method as pm
import torch
from nangs.samplers.base_sampler import BaseSampler

sys.path.append("..")
import common  # noqa: E402


class MeshSampler(BaseSampler):
    def __init__(self, task: pm.Task, side: int | None) -> None:
        lines = list(np.linspace(task.lower, task.upper, task.options["grid"]).T)
        if side is None:
            lines = [line[1:] if axis == "t" else line[1:-1] for axis, line in zip(task.axes, lines, strict=True)]
        mesh = np.stack(np.meshgrid(*lines), -1).reshape(-1, len(task.axes))
        self.points = torch.tensor(np.unique(task.onto(side, mesh), axis=0), dtype=torch.float32)
        super().__init__(dict.fromkeys(task.axes), task.options["batch"] // (1 if side is None else 8))

    def sample(self, n_samples: int | None = None) -> dict[str, torch.Tensor]:
        chosen = self.points[torch.randperm(len(self.points))[: n_samples or self.n_samples]]
        return dict(zip(self.vars, chosen.unbind(1), strict=True))


def solve(task: pm.Task) -> pm.Result:
    common.require_scalar_box(task)

    def loss_of(relation: pm.Relation, weight: float) -> object:
        factor = (math.sqrt(weight) / relation.scale) ** task.options["scaled"]
        return lambda points, values: {"residual": factor * common.residual_of(relation, points, values)}

    network = common.Network(task, offset=float(task.offset[0]))
    pde = nangs.PDE(tuple(task.axes), tuple(task.unknowns))
    pde.computePDELoss = loss_of(task.equations[0], 1)
    pde.set_sampler(MeshSampler(task, None))
    for number, condition in enumerate(task.conditions):
        boco = nangs.Neumann(MeshSampler(task, condition.side), name=str(number))  # its form for any residual
        boco.computeBocoLoss = loss_of(condition, task.options["penalty"])
        pde.add_boco(boco)
    pde.compile(network, common.adam(task, network.parameters()))
    task.end_setup()
    steps = task.options["steps"]
    pde.solve(steps, log_each=steps)
    return pm.Result(common.predictor(network), None, steps, common.count(network.parameters()))


pm.serve(solve)
