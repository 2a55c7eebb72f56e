"""DeepXDE in float64. A rod with given values has its conditions built in; any other problem has penalties."""

import os
import sys

os.environ["DDE_BACKEND"] = "pytorch"
sys.path.append("..")

import common  # noqa: E402
import deepxde as dde  # noqa: E402
import pdetrial_method as pm  # noqa: E402
import torch  # noqa: E402

dde.config.set_default_float("float64")


def builds_in(task: pm.Task, network: torch.nn.Module) -> bool:
    """With zero at both ends, u = u0 + t v0 + t^order x (1 - x) N."""
    ends = [c for c in task.conditions if not task.sides[c.side or 0]["initial"]]
    start = sorted((c for c in task.conditions if c not in ends), key=lambda c: max(c.jets()))
    points = [torch.tensor(column) for column in task.sample(50).T]
    if (
        task.axes != ["x", "t"]
        or len(ends) != 2
        or any(c.jets() != {(0, ())} or c.given(torch, points).any() for c in ends)
    ):
        return False

    def transform(at: torch.Tensor, output: torch.Tensor) -> torch.Tensor:
        x, t = at[:, :1], at[:, 1:] - task.lower[1]
        lift = sum(
            t**order * condition.given(torch, [x, t]) if order else condition.given(torch, [x, t])
            for order, condition in enumerate(start)
        )
        return lift + t ** len(start) * (x - task.lower[0]) * (task.upper[0] - x) * output

    network.apply_output_transform(transform)
    return True


def solve(task: pm.Task) -> pm.Result:
    common.require_scalar_box(task)
    dde.config.set_random_seed(task.seed)
    options, axes = task.options, len(task.axes)
    network = dde.nn.FNN([axes, *[options["width"]] * options["layers"], 1], "tanh", "Glorot normal")
    penalties = [
        dde.icbc.PointSetOperatorBC(
            task.sample(options["grid"] ** (axes - 1), c.side), 0, lambda x, u, _, c=c: common.residual_of(c, x, u)
        )
        for c in ([] if builds_in(task, network) else task.conditions)
    ]
    box = dde.geometry.Hypercube(task.lower, task.upper)
    data = dde.data.PDE(
        box, lambda x, u: common.residual_of(task.equations[0], x, u), penalties, options["grid"] ** axes
    )
    model = dde.Model(data, network)
    task.end_setup()
    model.compile("adam", lr=options["learning_rate"], verbose=0)
    model.train(iterations=options["steps"], verbose=0)
    if options["lbfgs_steps"] > 0:
        dde.optimizers.set_LBFGS_options(maxiter=options["lbfgs_steps"], gtol=0)
        dde.optimizers.LBFGS_options["iter_per_step"] = min(1000, options["lbfgs_steps"])
        model.compile("L-BFGS", verbose=0)
        model.train(verbose=0)
    state = model.train_state
    return pm.Result(model.predict, float(sum(state.loss_train)), state.step, common.count(network.parameters()))


pm.serve(solve)
