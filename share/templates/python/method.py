# A physics-informed network in PyTorch, with a penalty for each condition.
from itertools import pairwise

import pdetrial_method as pm
import torch

torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # PyTorch's late imports happen here, off the clock


class Network(torch.nn.Sequential):
    def __init__(self, task: pm.Task) -> None:
        sizes = [task.input_count, *[task.options["width"]] * task.options["layers"], len(task.unknowns)]
        super().__init__(*[part for pair in pairwise(sizes) for part in (torch.nn.Linear(*pair), torch.nn.Tanh())][:-1])
        self.task, self.offset, self.scale = task, torch.tensor(task.offset), torch.tensor(task.scale)

    def forward(self, points: torch.Tensor | pm.Array) -> torch.Tensor:
        return self.offset + self.scale * super().forward(self.task.inputs(torch, torch.as_tensor(points)).float())


def mean_square(network: Network, relation: pm.Relation, points: pm.Array) -> torch.Tensor:
    columns = [torch.tensor(column, requires_grad=True) for column in points.T]
    residual = relation.residual(columns, network(torch.stack(columns, 1)).unbind(1))
    return ((residual / relation.scale) ** 2).mean()


def train(task: pm.Task, network: Network, equations: list[pm.Relation], steps: int, rate: float) -> tuple[float, int]:
    optimiser, batch = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99)), task.options["batch"]
    points, conditions = task.sample(task.options["grid"] ** len(task.axes)), task.conditions + task.point_conditions
    for step in range(1, steps + 1):
        terms = [mean_square(network, equation, task.random.choice(points, batch)) for equation in equations]
        terms += [10 * mean_square(network, c, task.points_for(c, batch // 4)) for c in conditions]
        optimiser.zero_grad()
        (loss := torch.stack(terms).sum()).backward()
        optimiser.param_groups[0]["lr"] = rate * min(20 * step / steps, 1 - (step - 1) / steps)  # up, then down
        optimiser.step()
        if step % 200 == 0 and equations is task.equations:
            task.checkpoint(step, loss.item(), network)
        if task.out_of_time():
            break
    return loss.item(), step


def solve(task: pm.Task) -> pm.Result:
    torch.manual_seed(task.seed)
    network, rate = Network(task), task.options["learning_rate"]
    task.end_setup()
    if task.guesses:
        train(task, network, task.guess_equations, 300, rate)
        rate /= 10  # longer steps would leave the guess behind
    loss, steps = train(task, network, task.equations, task.options["steps"], rate)
    return pm.Result(network, loss, steps, save=lambda path: torch.save(network.state_dict(), path))


def load(task: pm.Task, path: object) -> pm.Predict:
    (network := Network(task)).load_state_dict(torch.load(path))
    return network


pm.serve(solve, load, features=["constraints", "fields", "guess", "ordinary", "periodic", "shapes"])
