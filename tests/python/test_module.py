import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas
import pdetrial
import pytest
from conftest import ROOT, program

PLATE = {
    "name": "plate",
    "equation": "-k*lap(u) = exact",
    "exact": "sin(2*x)*exp(y)",
    "parameters": {"k": 2},
    "definitions": {"flux": "-k*u_x"},
    "domain": {"x": [0, 1], "y": np.array([0, 0.5])},
    "boundary": {"all": "u = exact"},
}
POINTS = np.random.default_rng(0).uniform([0, 0], [1, 0.5], (50, 2))
X, Y = POINTS.T
STUDY = {
    "problems": ["heat", PLATE],
    "grids": [9, 17],
    "methods": [{"method": "fdm", "label": "=differences"}, {"method": "fem"}],
}


def test_a_solve_gives_the_command_lines_record():
    ours = pdetrial.solve("wave", "fem", grid=33, parameters={"c": 3}).record
    theirs = json.loads(program("solve", "wave", "--method", "fem", "--grid", "33", "--param", "c=3", "--json").stdout)
    for record in (ours, theirs):
        del record["time"], record["memory_mb"]
    assert ours == theirs


@pytest.mark.parametrize("method, options", [("fem", {"degree": 4}), ("spectral", {}), ("random-features", {})])
def test_expressions_follow_the_exact_solution(method, options):
    result = pdetrial.solve(PLATE, method, parameters={"k": "6/2"}, **options)
    assert result.evaluate(POINTS) == pytest.approx((np.sin(2 * X) * np.exp(Y))[:, None], abs=1e-6)
    assert result.evaluate(POINTS, "flux") == pytest.approx(-6 * np.cos(2 * X) * np.exp(Y), abs=1e-4)
    both = result.evaluate(POINTS, ["u_xy", "lap(u) + 3*u + y"])
    assert both == pytest.approx(np.stack([2 * np.cos(2 * X) * np.exp(Y), Y], axis=1), abs=1e-3)


def test_points_may_come_in_any_usual_form():
    result = pdetrial.solve(PLATE, "fem")
    expected = result.evaluate(POINTS, "u")
    for points in (POINTS.tolist(), np.asfortranarray(POINTS), pandas.DataFrame({"y": Y, "note": "a", "x": X})):
        assert (result.evaluate(points, "u") == expected).all()
    assert result.evaluate(POINTS[0], "u") == expected[:1]
    assert result.evaluate(POINTS[:0]).shape == (0, 1)
    assert result.evaluate(POINTS, "k").tolist() == [2] * 50
    assert pdetrial.solve("l-shape", "fem", grid=5).contains([[0.5, 0.5], [0.5, -0.5], [np.nan, 0]]).tolist() == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    "call, command",
    [
        (lambda: pdetrial.solve("haet", "fdm"), "solve haet --method fdm"),
        (lambda: pdetrial.solve("heat", "fdm", gird=3), "solve heat --method fdm --set gird=3"),
        (lambda: pdetrial.solve("heat", "fdm", grid=1), "solve heat --method fdm --grid 1"),
        (lambda: pdetrial.check("wave", parameters={"c": "2+"}), "check wave --param c=2+"),
        (lambda: pdetrial.run(Path("none.toml")), "run none.toml"),
        (lambda: pdetrial.compare(".", baseline="fem"), "compare . --baseline fem"),
    ],
)
def test_bad_input_has_the_command_lines_message(call, command):
    with pytest.raises(pdetrial.InputError) as raised:
        call()
    assert program(*command.split()).stderr == f"pdetrial: {raised.value}\n"


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: pdetrial.solve({**PLATE, "exakt": "x"}, "fem"), "did you mean 'exact'"),
        (lambda: pdetrial.solve({**PLATE, "exact": None}, "fem"), "'exact' has no value"),
        (lambda: pdetrial.solve({**PLATE, "exact": np.sin}, "fem"), "ufunc"),
        (lambda: pdetrial.solve("heat", "fem", grid=np.nan), "not JSON compliant"),
        (lambda: pdetrial.solve("heat", "fem", repeats=0), "repeats"),
        (lambda: pdetrial.solve("heat", "fem", seed=-1), "seed"),
        (lambda: pdetrial.solve("heat", "fem").evaluate([[0.5, 2]]), "x = 0.5, t = 2 lies outside"),
        (lambda: pdetrial.solve("heat", "fem").evaluate([[0.5, np.nan]]), "lies outside"),
        (lambda: pdetrial.solve("heat", "fem").evaluate([[0.5]]), "in the order x, t"),
        (lambda: pdetrial.solve("heat", "fem").evaluate([[0.5, 0]], "v"), "'v'"),
        (lambda: pdetrial.solve("l-shape", "fdm").evaluate([[0.5, 0.5]]), "unsupported"),
        (lambda: pdetrial.run(STUDY, jobs=0), "jobs"),
        (lambda: pdetrial.solution(".", "none"), "cannot read the record"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_changed_file_is_read_again():
    problem = {
        "equation": "u_xx = 0",
        "fields": {"f": "f.csv"},
        "domain": {"x": [0, 1]},
        "boundary": {"all": "u = f"},
    }
    for value in (1, 2):
        Path("f.csv").write_text(f"x,f\n0,{value}\n1,{value}\n")
        assert pdetrial.solve(problem, "fdm").evaluate([0.1, 0.2, 0.3], "u") == pytest.approx([value] * 3)


def test_a_study_gives_the_table_of_its_csv_file(capfd):
    ran = pdetrial.run(STUDY, out="out", page=False)
    assert capfd.readouterr().out == ""
    written = pandas.read_csv("out/results.csv", dtype={"id": str}, float_precision="round_trip")
    for table in (ran, pdetrial.load("out"), pdetrial.load([Path("out"), "out"])):
        assert list(table.columns) == list(written.columns)
        for name in ("id", "case", "options.grid", "error.relative_l2", "classical"):
            assert table[name].tolist() == written[name].tolist()
        assert table["label"][0] == "=differences"

    comparison = pdetrial.compare("out", baseline="fem")
    assert comparison == json.loads(program("compare", "out", "--baseline", "fem", "--json").stdout)
    assert "worse" in repr(comparison) and "<table>" in comparison._repr_html_()

    stored = pdetrial.solution("out", ran["id"].iloc[-1])
    assert (stored.evaluate(POINTS, "flux") == pdetrial.solve(PLATE, "fem", grid=17).evaluate(POINTS, "flux")).all()


def test_check_says_which_methods_apply():
    found = pdetrial.check("l-shape")
    assert {entry["method"]: entry["applies"] for entry in found["methods"][:2]} == {"fdm": False, "fem": True}
    assert repr(found) + "\n" == program("check", "l-shape").stdout


def test_a_limit_holds_and_the_solution_comes_back():
    assert pdetrial.solve("heat", "nangs", steps=10**9, time_limit=0.2).record["status"] == "timeout"
    limited, free = (pdetrial.solve(PLATE, "fem", time_limit=limit) for limit in (600, None))
    assert (limited.evaluate(POINTS) == free.evaluate(POINTS)).all()


def test_an_outside_method_has_derivatives_too():
    Path("m").mkdir()
    Path("m/method.toml").write_text("command = ['$PYTHON', 'm.py']")
    Path("m/m.py").write_text(
        "import numpy as np, pdetrial_method as pm\n"
        "pm.serve(lambda task: pm.Result(lambda p: (np.sin(2*p[:, 0])*np.exp(p[:, 1])).astype('f')))"
    )
    result = pdetrial.solve(PLATE, "./m")
    assert result.evaluate(POINTS, "u_x") == pytest.approx(2 * np.cos(2 * X) * np.exp(Y), abs=1e-3)
    assert result.evaluate(POINTS, "u_xx") == pytest.approx(-4 * np.sin(2 * X) * np.exp(Y), abs=2e-2)
    with pytest.raises(pdetrial.InputError, match="do not settle"):
        result.evaluate(POINTS, "u_yyyyyy")


def test_an_edited_plugin_is_loaded_again():
    program("new", "method", "mine")
    source = Path("mine/method.cpp")
    for width in (5, 6):
        change = f'recipe.defaults["width"] = {width}.0; methods.push_back'
        source.write_text(source.read_text().replace("methods.push_back", change))
        result = pdetrial.solve(PLATE, "./mine", steps=5, lbfgs_steps=0)
        assert result.record["options"]["width"] == width
        assert np.isfinite(result.evaluate(POINTS, "u_xxy")).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: pdetrial.solve("heat", "pinn", steps=10**9),
        lambda: pdetrial.solve("heat", "fem", time_steps=10**6),
        lambda: pdetrial.solve("heat", "pinn", steps=10**9, time_limit=10**6),
        lambda: pdetrial.solve("heat", "./hangs"),
        lambda: pdetrial.run({"problems": ["heat"], "methods": [{"method": "pinn", "steps": 10**9}]}),
    ],
)
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_call(call):
    Path("hangs").mkdir()
    Path("hangs/method.toml").write_text("command = ['sleep', '1000']")

    def press_ctrl_c():
        time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_ctrl_c).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    assert pdetrial.solve("heat", "fdm").record["status"] == "ok"


def test_an_exception_in_progress_stops_the_call():
    def progress(fraction, activity):
        raise LookupError(activity)

    with pytest.raises(LookupError, match="heat"):
        pdetrial.solve("heat", "pinn", steps=10**9, progress=progress)


BESIDE_TORCH = """
solve = lambda: [pdetrial.solve("heat", name, steps=20, threads=1).record["loss"] for name in ("dgm", "nangs")]
FIRST
torch.manual_seed(1)
torch.set_num_threads(2)
torch.set_default_dtype(torch.float64)
state = torch.get_rng_state()
with torch.no_grad():
    losses = solve()
assert torch.equal(torch.get_rng_state(), state)
assert (torch.get_num_threads(), torch.get_default_dtype()) == (2, torch.float64)
x = torch.ones(1, requires_grad=True)
assert torch.autograd.grad(x**2, x)[0] == 2
print(losses)
"""


def test_it_lives_beside_pytorch_in_either_order():
    def losses(imports):
        script = BESIDE_TORCH.replace("FIRST", imports)
        return json.loads(subprocess.check_output([sys.executable, "-c", script]))

    alone = [
        json.loads(program("solve", "heat", "--method", name, "--set", "steps=20", "threads=1", "--json").stdout)
        for name in ("dgm", "nangs")
    ]
    for imports in ("import torch, pdetrial", "import pdetrial; solve(); import torch"):
        assert losses(imports) == [record["loss"] for record in alone]


def test_the_notebook_runs_and_a_run_draws_itself():
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in data and "relative L2" in data.get("text/html", "") for data in shown)
    assert sum("image/png" in data for data in shown) >= 2
    assert any("<table" in data.get("text/html", "") for data in shown)
