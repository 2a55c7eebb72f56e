"""DeepXDE in float64, on the scaled problem. A rod held at zero has its conditions built in; all else is penalised."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

os.environ["DDE_BACKEND"] = "pytorch"
sys.path.append("..")

import common  # noqa: E402
import deepxde as dde  # noqa: E402
import pdetrial_method as pm  # noqa: E402
import torch  # noqa: E402

dde.config.set_default_float("float64")


#: The weight of each condition beside an equation, as pdetrial's own networks have it.
PENALTY = 10

Transform = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def rod_transform(task: pm.Task) -> Transform | None:
    """With zero at both ends, u = u0 + t v0 + t^order x (1 - x) N meets every condition."""
    ends = [c for c in task.conditions if not task.sides[c.side or 0]["initial"]]
    start = sorted((c for c in task.conditions if c not in ends), key=lambda c: max(c.jets()))
    if task.axes != ["x", "t"] or len(task.unknowns) > 1 or len(ends) != 2 or any(task.periodic):
        return None
    if [c.jets() for c in start] != [{(0, (1,) * order)} for order in range(len(start))]:
        return None
    if any(c.jets() != {(0, ())} or c.uses("<") for c in ends) or any(c.uses("<") or c.uses("abs") for c in start):
        return None
    corners = torch.tensor([task.lower[0], task.upper[0]])
    at_the_ends = [c.given(torch, torch.tensor(task.sample(50, c.side)).unbind(1)) for c in ends]
    at_the_ends += [c.given(torch, [corners, 0 * corners]) for c in start]
    if torch.cat(at_the_ends).abs().max() > 1e-12 * task.scale[0]:
        return None

    def transform(points: torch.Tensor, output: torch.Tensor) -> torch.Tensor:
        x, t = points[:, :1], points[:, 1:] - task.lower[1]
        lift = sum(t**order * condition.given(torch, [x, t]) for order, condition in enumerate(start))
        along, elapsed = task.inputs(torch, points).split(1, dim=1)
        return lift + task.scale[0] * ((1 + elapsed) / 2) ** len(start) * (1 - along**2) * output

    return transform


def make_network(task: pm.Task, transform: Transform | None) -> torch.nn.Module:
    sizes = [task.input_count, *[task.options["width"]] * task.options["layers"], len(task.unknowns)]
    network = dde.nn.FNN(sizes, "tanh", "Glorot normal")
    offset, scale = torch.tensor(task.offset), torch.tensor(task.scale)
    network.apply_feature_transform(lambda points: task.inputs(torch, points))
    network.apply_output_transform(transform or (lambda _, output: offset + scale * output))
    return network


def make_model(
    task: pm.Task, network: torch.nn.Module, equations: list[pm.Relation], conditions: list[pm.Relation]
) -> dde.Model:
    def residual(relation: pm.Relation, weight: float) -> Callable[..., torch.Tensor]:
        return lambda points, values, *_: weight**0.5 / relation.scale * common.residual_of(relation, points, values)

    grid, axes = task.options["grid"], len(task.axes)
    penalties = [
        dde.icbc.PointSetOperatorBC(task.points_for(c, grid ** (axes - 1)), 0, residual(c, PENALTY)) for c in conditions
    ]
    data = dde.data.PDE(
        dde.geometry.Hypercube(task.lower, task.upper),
        lambda points, values: [residual(equation, 1)(points, values) for equation in equations],
        penalties,
        anchors=task.sample(grid**axes),
    )
    return dde.Model(data, network)


def solve(task: pm.Task) -> pm.Result:
    dde.config.set_random_seed(task.seed)
    options, transform = task.options, rod_transform(task)
    network = make_network(task, transform)
    model = make_model(task, network, task.equations, task.point_conditions + ([] if transform else task.conditions))
    task.end_setup()
    if task.guesses:
        fit = make_model(task, network, task.guess_equations, [])
        fit.compile("adam", lr=options["learning_rate"], verbose=0)
        fit.train(iterations=options["steps"] // 10, verbose=0)
    model.compile("adam", lr=options["learning_rate"], verbose=0)
    model.train(iterations=options["steps"], verbose=0)
    if options["lbfgs_steps"] > 0:
        dde.optimizers.set_LBFGS_options(maxiter=options["lbfgs_steps"], gtol=0)
        dde.optimizers.LBFGS_options["iter_per_step"] = min(1000, options["lbfgs_steps"])
        model.compile("L-BFGS", verbose=0)
        model.train(verbose=0)
    return pm.Result(
        model.predict,
        float(sum(model.train_state.loss_train)),
        model.train_state.step,
        common.count(network.parameters()),
        save=lambda path: torch.save(network.state_dict(), path),
    )


def load(task: pm.Task, path: Path) -> pm.Predict:
    network = make_network(task, rod_transform(task))
    network.load_state_dict(torch.load(path))
    return common.predictor(network)


pm.serve(solve, load, features=["constraints", "fields", "guess", "periodic", "shapes"])
