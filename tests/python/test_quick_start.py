"""Runs the examples in the README and the manual as they are written."""

import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
from conftest import BINARY, ROOT

from bench.chart import draw_chart


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def shell(script, folder):
    path = {"PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def own_data(tmp_path, demo, frame):
    """The files that the README and the demo suppose a user to have."""
    X, price = frame
    X.assign(price=price).to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "recordings").symlink_to(demo / "drives")
    (tmp_path / "build").symlink_to(BINARY.parent)
    imu, wheels = (pd.read_csv(demo / f"drives/sand/{name}_01.csv") for name in ("imu", "wheels"))
    imu.merge(wheels, how="left").to_csv(tmp_path / "live.csv", index=False)
    return tmp_path


def test_the_readme_opens_with_commands_that_run_offers():
    commands = re.findall(r"^\./run (\S+)", blocks("README.md", "sh")[0], re.MULTILINE)
    assert commands == ["demo", "test"]
    assert set(commands) <= set(re.findall(r"^  (\S+)", shell("./run --help", ROOT), re.MULTILINE))


def test_the_readmes_python_learns(capsys):
    exec("".join(blocks("README.md", "python")), {})
    assert float(capsys.readouterr().out) > 0.9


def test_the_readmes_commands_score_train_and_classify(own_data):
    output = shell("".join(blocks("README.md", "sh")[1:]), own_data)
    assert {json.loads(line)["label"] for line in output.splitlines() if line.startswith("{")} == {"sand"}
    assert "Residuals" in (own_data / "report.html").read_text()


def test_the_demo_ends_with_its_report_and_commands_that_work(demo, own_data):
    page, advice = re.search(
        r"browser: (.*)\n\nNext.*\n((?:.+\n)+)\Z", (demo / "output").read_text()
    ).groups()
    assert (demo / "tussock-demo.html").samefile(page)
    script = advice.replace(" DIR ", " recordings ").replace(
        "TABLE.csv --label COLUMN", "table.csv --label price"
    )
    assert shell(script, own_data).count("cross-validation") == 2


@pytest.mark.parametrize("page", ["docs/command-line.md", "docs/report.md"])
def test_the_first_example_of_a_page_writes_what_it_names(tmp_path, page):
    script = blocks(page, "sh")[0]
    shell(script, tmp_path)
    assert set(re.findall(r" (?:-o|--report) (\S+)", script)) <= set(os.listdir(tmp_path))


def test_the_chart_shows_the_published_times():
    page, chart = ((ROOT / "docs" / name).read_text() for name in ("benchmarks.md", "speed.svg"))
    assert chart == draw_chart(page)
    times = re.search(r"<!-- boosting -->\n(?:.*\n\n)+?((?:\|.*\n)+)", page)[1]
    # A later row of one input has more threads, and replaces the earlier.
    ratios = dict(re.findall(r"^\| (\S+) .* ([\d.]+)x \| [\d.]+x \|$", times, re.MULTILINE))
    parts = list(ElementTree.fromstring(chart))
    bars = {
        name.text.split()[0]: float(bar.get("width"))
        for name, bar in zip(parts, parts[1:], strict=False)
        if bar.tag.endswith("rect")
    }
    scales = [bars[name] / float(ratio) for name, ratio in ratios.items()]
    assert scales == pytest.approx([scales[0]] * len(bars), rel=0.01)
