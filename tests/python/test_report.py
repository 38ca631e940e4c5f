"""What --report scores and what it leaves alone. tests/browser looks at the page itself."""

import html
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

QUICK = ("--label", "y", "--n-estimators", 5)


@pytest.fixture(autouse=True)
def tables(table, tmp_path):
    X, labels = table
    frame = pd.DataFrame(X, columns=list("abcd")).assign(y=labels["class"])
    frame[:300].to_csv(tmp_path / "seen.csv", index=False)
    frame[300:].to_csv(tmp_path / "unseen.csv", index=False)


def element(page, tag, attributes=""):
    markup = re.search(f"<{tag}{attributes}>(.*?)</{tag}>", page.read_text())[1]
    return html.unescape(re.sub("<.*?>", "", markup))


def test_a_report_changes_neither_the_scores_nor_the_model(tussock, tmp_path):
    evaluate = ("evaluate", "seen.csv", *QUICK, "--json")
    assert tussock(*evaluate, "--report", "page.html").stdout == tussock(*evaluate).stdout
    tussock("train", "seen.csv", *QUICK, "-o", "with", "--report", "page.html")
    tussock("train", "seen.csv", *QUICK, "-o", "without")
    assert (tmp_path / "with").read_bytes() == (tmp_path / "without").read_bytes()


@pytest.mark.parametrize(
    ("validation", "equivalent"),
    [
        ((), ("seen.csv", *QUICK)),
        (("--eval-set", "seen.csv"), ("seen.csv", *QUICK)),
        (("--eval-set", "unseen.csv", "--eval-set", "seen.csv"), ("unseen.csv", "--model", "model")),
    ],
)
def test_train_reports_on_rows_that_were_held_out(tussock, tmp_path, validation, equivalent):
    tussock("train", "seen.csv", *QUICK, *validation, "-o", "model", "--report", "page.html")
    expected = json.loads(tussock("evaluate", *equivalent, "--json").stdout)["log_loss"]
    assert float(element(tmp_path / "page.html", "b", ' id="log_loss"')) == pytest.approx(expected, rel=1e-3)


def test_the_notes_name_incomplete_and_constant_columns(tussock, tmp_path):
    frame = pd.read_csv(tmp_path / "seen.csv").assign(flat=1)
    frame.to_csv(tmp_path / "seen.csv", index=False)
    tussock("evaluate", "seen.csv", *QUICK, "--report", "page.html")
    notes = element(tmp_path / "page.html", "ul")
    for subject, columns in (("missing in", frame.isna().any()), ("constant or empty", frame.nunique() == 1)):
        assert re.findall(r"\w+", re.search(f"{subject}: (.*?);", notes)[1]) == list(frame.columns[columns])


def test_the_command_on_the_page_writes_the_same_page(tussock, tmp_path):
    page = tmp_path / "it's a page.html"
    tussock("evaluate", "seen.csv", *QUICK, "--report", page.name)
    first, (_, *arguments) = page.read_bytes(), shlex.split(element(page, "pre"))
    page.unlink()
    tussock(*arguments)
    assert page.read_bytes() == first


@pytest.mark.parametrize(
    ("report", "status"),
    [("seen.csv", 2), ("./unseen.csv", 2), ("model", 2), ("absent/page.html", 1), (".", 1)],
)
def test_a_bad_path_is_refused_before_anything_is_written(tussock, tmp_path, report, status):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    tussock(
        "train",
        "seen.csv",
        *QUICK,
        "--eval-set",
        "unseen.csv",
        "-o",
        "model",
        "--report",
        report,
        status=status,
    )
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_report_that_cannot_be_written_leaves_the_model(tussock):
    failed = tussock("train", "seen.csv", *QUICK, "-o", "model", "--report", "/dev/full", status=1)
    assert "the model is saved as model, but there is no report" in failed.stderr
    assert len(tussock("predict", "model", "unseen.csv").stdout.splitlines()) == 101


def test_a_continued_model_needs_data_that_it_has_not_seen(tussock):
    tussock("train", "seen.csv", *QUICK, "-o", "first")
    more = ("train", "seen.csv", *QUICK, "--start-from", "first", "-o", "model", "--report", "page.html")
    assert "--eval-set" in tussock(*more, status=2).stderr
    tussock(*more, "--eval-set", "unseen.csv")


@pytest.mark.parametrize(("rows", "classes"), [(100_000, 0), (3000, 1000)])
def test_the_page_stays_small(tussock, tmp_path, rows, classes):
    x = np.random.default_rng(0).random(rows)
    y = [f"class {row % classes}" for row in range(rows)] if classes else x**2
    pd.DataFrame({"x": x, "y": y}).to_csv(tmp_path / "large.csv", index=False)
    tussock(
        "evaluate", "large.csv", "--label", "y", "--n-estimators", 1, "--folds", 2, "--report", "page.html"
    )
    assert (tmp_path / "page.html").stat().st_size < 100_000


def test_the_demo_replaces_its_own_page_and_no_other_file(tussock, tmp_path, demo):
    (tmp_path / "tussock-demo.html").write_text("mine")
    page = tmp_path / "tussock-demo-2.html"
    page.write_text((demo / "tussock-demo.html").read_text() + "stale")
    assert str(page) in tussock("demo").stdout
    assert page.read_text().endswith("</html>\n")
    assert (tmp_path / "tussock-demo.html").read_text() == "mine"
