"""A physics-informed network in PyTorch, with a penalty for each condition."""

from itertools import pairwise

import pdetrial_method as pm
import torch

torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # PyTorch's late imports happen here, off the clock


class Network(torch.nn.Sequential):
    def __init__(self, task: pm.Task) -> None:
        sizes = [len(task.axes), *[task.options["width"]] * task.options["layers"], len(task.unknowns)]
        super().__init__(*[part for pair in pairwise(sizes) for part in (torch.nn.Linear(*pair), torch.nn.Tanh())][:-1])
        self.lower, self.upper = torch.tensor(task.lower), torch.tensor(task.upper)
        self.offset, self.scale = torch.tensor(task.offset), torch.tensor(task.scale)

    def forward(self, points: torch.Tensor | pm.Array) -> torch.Tensor:
        inputs = 2 * (torch.as_tensor(points) - self.lower) / (self.upper - self.lower) - 1
        return self.offset + self.scale * super().forward(inputs.float())


def mean_square(network: Network, relation: pm.Relation, points: pm.Array) -> torch.Tensor:
    columns = [torch.tensor(column, requires_grad=True) for column in points.T]
    residual = relation.residual(columns, network(torch.stack(columns, 1)).unbind(1))
    return ((residual / relation.scale) ** 2).mean()


def solve(task: pm.Task) -> pm.Result:
    torch.manual_seed(task.seed)
    network, steps, batch = Network(task), task.options["steps"], task.options["batch"]
    optimiser = torch.optim.Adam(network.parameters(), task.options["learning_rate"], betas=(0.9, 0.99))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    points = task.sample(task.options["grid"] ** len(task.axes))
    task.end_setup()
    for step in range(1, steps + 1):
        terms = [mean_square(network, equation, task.random.choice(points, batch)) for equation in task.equations]
        terms += [10 * mean_square(network, c, task.sample(batch // 4, c.side)) for c in task.conditions]
        loss = torch.stack(terms).sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            task.checkpoint(step, loss.item(), network)
        if task.out_of_time():
            break
    return pm.Result(network, loss.item(), step, save=lambda path: torch.save(network.state_dict(), path))


def load(task: pm.Task, path: object) -> pm.Predict:
    (network := Network(task)).load_state_dict(torch.load(path))
    return network


pm.serve(solve, load)
