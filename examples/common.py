"""What the examples share: pdetrial's training protocol in PyTorch, so that a library differs only in its method."""

import math
from collections.abc import Callable, Iterable

import pdetrial_method as pm
import torch

torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # PyTorch's late imports happen here, off the clock


class Network(torch.nn.Module):
    """Tanh layers with Glorot's weights, on inputs scaled to [-1, 1]. With `scaled = 0`, PyTorch's plain defaults."""

    def __init__(self, task: pm.Task, offset: float = 0, factor: float = 1) -> None:
        super().__init__()
        torch.manual_seed(task.seed)
        sizes = [len(task.axes), *[task.options["width"]] * task.options["layers"], 1]
        self.layers = torch.nn.ModuleList(torch.nn.Linear(a, b) for a, b in zip(sizes, sizes[1:], strict=False))
        scaled = task.options["scaled"]
        self.centre = torch.tensor((task.lower + task.upper) / 2 * scaled, dtype=torch.get_default_dtype())
        self.radius = torch.tensor(((task.upper - task.lower) / 2) ** scaled, dtype=torch.get_default_dtype())
        self.offset, self.factor = offset * scaled, (factor * float(task.scale[0])) ** scaled
        for layer in self.layers if scaled else []:
            torch.nn.init.xavier_uniform_(layer.weight)

    def forward(self, points: torch.Tensor) -> torch.Tensor:
        values = (points - self.centre) / self.radius
        for layer in self.layers[:-1]:
            values = layer(values).tanh()
        return self.offset + self.factor * self.layers[-1](values)


def adam(task: pm.Task, weights: Iterable[torch.Tensor]) -> torch.optim.Optimizer:
    """Adam with a 2% warm-up and a cosine decay, which advances by itself after each step."""

    def share(step: int) -> float:
        progress = (step + 0.5) / task.options["steps"]
        return float(progress / 0.02 if progress < 0.02 else (1 + math.cos(math.pi * (progress - 0.02) / 0.98)) / 2)

    optimiser = torch.optim.Adam(weights, task.options["learning_rate"], betas=(0.9, 0.99), eps=1e-10)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share)
    optimiser.register_step_post_hook(lambda *_: schedule.step())
    return optimiser


def require_scalar_box(task: pm.Task, axes: int | None = None) -> None:
    task.require_plain_box()
    if len(task.unknowns) > 1 or axes not in (None, len(task.axes)):
        raise pm.Unsupported("this example takes one unknown" + (f" on {axes} axes" if axes else ""))


def values_by_side(task: pm.Task) -> dict[str, pm.Relation]:
    """Raises Unsupported unless each side, and the initial time, has one condition, which gives the value."""
    given = {task.sides[c.side or 0]["name"]: c for c in task.conditions if c.jets() == {(0, ())}}
    if not len(given) == len(task.conditions) == len(task.sides):
        raise pm.Unsupported("this example takes given values on every side, and nothing else")
    return given


def predictor(model: Callable[[torch.Tensor], torch.Tensor]) -> pm.Predict:
    return lambda points: model(torch.tensor(points, dtype=torch.get_default_dtype()))


def residual_of(relation: pm.Relation, points: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """For libraries that differentiate by a whole table of points."""

    def derivative(of: torch.Tensor, axis: int) -> torch.Tensor:
        if not of.requires_grad:
            return torch.zeros_like(of)
        if id(of) not in gradients:
            gradients[id(of)] = (of, torch.autograd.grad(of.sum(), points, create_graph=True)[0].unbind(1))
        return gradients[id(of)][1][axis]

    def jet(unknown: int, axes: tuple[int, ...]) -> torch.Tensor:
        return derivative(jet(unknown, axes[:-1]), axes[-1]) if axes else columns[unknown]

    gradients: dict[int, tuple[torch.Tensor, tuple[torch.Tensor, ...]]] = {}
    columns = values.unbind(1)
    return relation.evaluate(torch, points.unbind(1), jet, derivative)[:, None]


def count(weights: Iterable[torch.Tensor]) -> int:
    return sum(tensor.numel() for tensor in weights)
