"""The report in the programs that users open it with."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import jsonschema
import pandas
import pytest
from conftest import ROOT
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

HOSTILE = r"=1+1</script><img src=x onerror=alert(1)> $&%_\input{a} ../é"
STUDY = f"""
name = '{HOSTILE}'
problems = ["heat", "kovasznay", "l-shape"]
grids = [9, 17]
seeds = 2

[[methods]]
method = "fdm"

[[methods]]
method = "fem"
label = '{HOSTILE}'

[[methods]]
method = "nangs"
layers = [1, 2]
width = [8, 12]
steps = 300

[[methods]]
method = "pydens"
problems = ["heat"]
optimizer = "sgd"
learning_rate = 1e9
"""


@pytest.fixture(scope="module")
def out(pdetrial, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "s.toml").write_text(STUDY)
    pdetrial("run", "s.toml", "--out", "out", cwd=folder, status=1)
    pdetrial("report", "out", cwd=folder)
    return folder / "out"


def test_the_page_draws_sorts_and_filters_offline(out):
    options = webdriver.ChromeOptions()
    for argument in [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as page:
        page.set_network_conditions(offline=True, latency=0, throughput=0)
        page.get((out / "report.html").as_uri())
        figures = len(list(out.glob("figures/*.vl.json")))
        WebDriverWait(page, 120).until(lambda _: len(page.find_elements(By.CSS_SELECTOR, "figure svg")) == figures)
        assert page.find_element(By.TAG_NAME, "h1").text == HOSTILE
        assert not page.find_elements(By.TAG_NAME, "img")

        table = page.find_element(By.CSS_SELECTOR, "#tables table")
        for descending in (False, True):
            table.find_elements(By.TAG_NAME, "button")[1].click()
            cells = table.find_elements(By.CSS_SELECTOR, "tbody td:nth-child(2)[data-value]")
            values = [float(cell.get_attribute("data-value")) for cell in cells]
            assert len(values) > 3
            assert values == sorted(values, reverse=descending)

        def marks():
            return len(page.find_elements(By.CSS_SELECTOR, "figure [aria-label*='label: fdm']"))

        assert marks() > 0
        page.find_element(By.XPATH, "//label[normalize-space()='fdm']/input").click()
        WebDriverWait(page, 120).until(lambda _: marks() == 0)
        assert [entry for entry in page.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_every_kind_of_figure_is_rendered(out):
    kinds = ["error-against-time", "error-against-grid", "training", "architectures", "fields", "slices", "streamlines"]
    for kind in kinds:
        stem = out / "figures" / f"kovasznay-{kind}"
        assert stem.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert stem.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        assert not any(
            node.tag.endswith(("script", "img")) for node in ElementTree.parse(stem.with_suffix(".svg")).iter()
        )


def test_the_latex_compiles(out, tmp_path):
    body = "\\clearpage\n".join(path.read_text() for path in sorted(out.glob("tables/*.tex")))
    assert "\\toprule" in body
    (tmp_path / "paper.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\begin{document}" + body + "\\end{document}"
    )
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert b"Overfull \\hbox" not in done.stdout


def test_pandas_reads_numbers(out):
    runs = pandas.read_csv(out / "results.csv")
    assert len(runs) == len(list(out.glob("runs/*.json")))
    for column in ["seed", "options.grid", "time.solve", "loss", "error.l2", "error.rms", "residual.mse"]:
        assert pandas.api.types.is_numeric_dtype(runs[column])
    assert "'" + HOSTILE in set(runs["label"])
    assert pandas.api.types.is_float_dtype(pandas.read_csv(out / "tables/heat-by-grid.csv")["grid 9: rel. L2"])


def test_records_follow_the_schema(out):
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "results/record.schema.json").read_text()))
    files = [*out.glob("runs/*.json"), *ROOT.glob("tests/format-1/runs/*.json")]
    records = [json.loads(path.read_text()) for path in files] + json.loads((out / "results.json").read_text())["runs"]
    assert {record["status"] for record in records} == {"ok", "diverged", "unsupported"}
    for record in records:
        schema.validate(record)
    assert not schema.is_valid({**records[0], "status": "fine"})
