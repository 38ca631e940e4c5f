"""What a reader sees of a report, checked against --json, scikit-learn and SciPy."""

import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import welch
from sklearn.calibration import calibration_curve
from sklearn.metrics import log_loss

LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
QUICK = ("--n-estimators", 8, "--folds", 2)

# Where each point of a path is drawn, read off the axes as a reader would.
READ_PLOT = """(path) => {
  const plot = path.ownerSVGElement.parentElement;
  const frame = plot.getBoundingClientRect();
  const ticks = (selector) => [...plot.querySelectorAll(selector)].map((tick) => tick.textContent);
  const places = [...path.getAttribute("d").matchAll(/[ML](\\S+) (-?\\d+)/g)]
    .map(([, x, y]) => new DOMPoint(x, y).matrixTransform(path.getScreenCTM()))
    .map(({x, y}) => [(x - frame.left) / frame.width, (frame.bottom - y) / frame.height]);
  return [places, ticks("text[y='100%']:not([x='-8'])"), ticks("text[x='-8']")];
}"""


def figure(text):
    return float(text.replace(",", "").replace("%", "e-2").replace("k", "e3") or 0)


def points(page, selector):
    places, *axes = page.locator(selector).first.evaluate(READ_PLOT)
    low, high = (np.array([figure(ticks[end]) for ticks in axes]) for end in (0, -1))
    return low + np.array(places) * (high - low)


def cells(page, section):
    """Without the row of headings."""
    rows = page.locator(f"#{section} table").first.locator("tr")
    return rows.evaluate_all("rows => rows.slice(1).map(row => [...row.cells].map(cell => cell.textContent))")


def figures(page, section):
    return {name: [figure(text) for text in rest] for name, *rest in cells(page, section)}


def assert_tidy(page):
    for width in (1280, 900, 600, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(LAYOUT_FAULTS) == [], f"at {width} pixels"


def assert_class_figures(page, scores):
    for key in ("accuracy", "balanced_accuracy", "macro_f1", "log_loss"):
        assert figure(page.inner_text(f"#{key}")) == pytest.approx(scores[key], abs=5.1e-4)
    assert list(figures(page, "confusion").values()) == scores["confusion"]
    shown = figures(page, "classes")
    assert list(shown) == scores["classes"]
    for name, entry in scores["per_class"].items():
        expected = [entry[key] for key in ("precision", "recall", "f1", "support")]
        assert shown[name] == pytest.approx(expected, abs=5.1e-4)


def write_classes(path, names, rows=900, feature="x"):
    random = np.random.default_rng(0)
    codes = (len(names) * random.random(rows) ** 1.5).astype(int)
    frame = pd.DataFrame({feature: codes + random.normal(0, 0.6, rows), "noise": random.random(rows)})
    frame.assign(label=np.array(names)[codes]).to_csv(path, index=False)
    return pd.read_csv(path)


@pytest.mark.parametrize(
    "names", [["no", "yes"], [f"ground {n}" for n in range(7)], list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")]
)
def test_classes_show_the_figures_of_json(report, tmp_path, names):
    frame = write_classes(tmp_path / "table.csv", names)
    page, scores = report("table.csv", "--label", "label", *QUICK, "--repeats", 2, "--balance", "smote")
    assert_class_figures(page, scores)
    counts = frame.label.value_counts()
    assert figures(page, "counts") == {name: [count, counts.max()] for name, count in counts.items()}
    assert cells(page, "features")[0][0] == "x"
    assert "2-fold cross-validation of 900 rows, repeated 2 times" in page.inner_text("#split")
    assert_tidy(page)


def test_curves_are_drawn_where_scikit_learn_puts_them(report, tussock, tmp_path):
    write_classes(tmp_path / "seen.csv", ["no", "yes"])
    truth = write_classes(tmp_path / "unseen.csv", ["no", "yes"], rows=3000).label == "yes"
    tussock("train", "seen.csv", "--label", "label", "--n-estimators", 12, "-o", "model")
    page, _ = report("unseen.csv", "--model", "model")

    def probabilities(rounds):
        return pd.read_csv(
            io.StringIO(tussock("predict", "model", "unseen.csv", "--rounds", 0, rounds).stdout)
        ).p_yes

    losses = [[rounds, log_loss(truth, probabilities(rounds))] for rounds in range(1, 13)]
    np.testing.assert_allclose(points(page, "#learning path.line"), losses, rtol=0.01)
    observed, claimed = calibration_curve(truth, probabilities(12), n_bins=10)
    np.testing.assert_allclose(points(page, "#calibration path.line"), np.c_[claimed, observed], atol=0.002)


def test_a_regression_shows_its_predictions_and_residuals(report, tussock, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(400)})
    frame["price"] = 2e5 * frame.x + random.exponential(2e4, 400)
    frame.to_csv(tmp_path / "table.csv", index=False)
    tussock("train", "table.csv", "--label", "price", "--n-estimators", 20, "-o", "model")
    predicted = pd.read_csv(io.StringIO(tussock("predict", "model", "table.csv").stdout)).prediction
    page, scores = report("table.csv", "--model", "model")
    for key in ("rmse", "mae", "r2"):
        assert figure(page.inner_text(f"#{key}")) == pytest.approx(scores[key], rel=1e-3)
    np.testing.assert_allclose(points(page, "#predictions .cloud"), np.c_[predicted, frame.price], atol=300)
    quoted = [figure(text) for text in page.locator("#residuals b").all_inner_texts()]
    expected = np.quantile(frame.price - predicted, [0.5, 0.05, 0.95], method="nearest")
    assert quoted == pytest.approx(expected, rel=1e-3)
    assert_tidy(page)


def test_signals_show_speeds_recordings_and_mistakes_along_time(report, demo):
    roles = ("--vertical", "az", "--speed", "speed", "--critical-speed", 0.7)
    page, scores = report(demo / "drives", "--recipe", "adaptive", *roles, *QUICK)
    assert_class_figures(page, scores)
    speeds, recordings = figures(page, "speed"), figures(page, "recordings")
    assert list(speeds) == list(scores["per_speed"])
    for shown, expected in ((speeds, scores["per_speed"]), (recordings, scores["per_recording"])):
        for name, row in shown.items():
            assert row == pytest.approx([expected[name]["accuracy"], expected[name]["support"]], abs=5.1e-4)
    lowest = min(entry["accuracy"] for entry in scores["per_recording"].values())
    assert scores["per_recording"][next(iter(recordings))]["accuracy"] == lowest

    legend = page.locator("#speed .legend li").all_inner_texts()
    assert legend == ["Full model", "Partial model", "As switched", "Critical speed"]
    assert points(page, "#speed path.c2")[:, 0] == pytest.approx(0.7, abs=0.005)
    share_filled = """path => {
      const cells = path.ownerSVGElement.viewBox.baseVal.width;
      return [...Array(cells).keys()].filter(x => path.isPointInFill({x: x + 0.5, y: 0.5})).length / cells;
    }"""
    wrong_in_the_worst = page.locator("#timeline path.c8").nth(1)
    assert wrong_in_the_worst.evaluate(share_filled) == pytest.approx(1 - lowest)
    assert_tidy(page)


def test_the_mean_spectrum_is_scipys(report, demo):
    page, scores = report(demo / "drives", "--model", demo / "model")
    logs = [pd.read_csv(path) for path in (demo / "drives" / scores["classes"][0]).glob("imu_*.csv")]
    channel = page.locator("#spectrum .y-title b").first.inner_text()
    hertz, power = welch(np.array([log[channel] for log in logs]), fs=100, nperseg=32, noverlap=24)
    # SciPy's density doubles every bin but the first and the last.
    expected = 10 * np.log10(power.mean(axis=0)[1:-1])
    drawn = points(page, "#spectrum path.c0")[:-1]
    np.testing.assert_allclose(drawn[:, 0], hertz[1:-1], atol=0.05)
    np.testing.assert_allclose(drawn[:, 1] - drawn[0, 1], expected - expected[0], atol=0.5)
    assert_tidy(page)


def test_names_stay_text(report, tmp_path):
    names = ["<script>", "</td><b>&lt;", "\"'><img src=x>", "névé 雪"]
    file, feature = "<i>it's.csv", "<svg onload=x>"
    write_classes(tmp_path / file, names, feature=feature)
    page, scores = report(file, "--label", "label", *QUICK)
    assert page.locator("script, img, td b, h1 *, [onload]").count() == 0
    assert sorted(figures(page, "classes")) == sorted(names)
    assert_class_figures(page, scores)
    assert (page.inner_text("h1"), cells(page, "features")[0][0]) == (file, feature)
    assert "<script>" in page.inner_text("#notes")
    assert shlex.split(page.inner_text("#command pre"))[:3] == ["tussock", "evaluate", file]
    assert_tidy(page)


def test_many_classes_with_long_names_fit(report, tmp_path):
    names = [f"a_rather_long_name_for_a_kind_of_ground_{number}" for number in range(60)]
    write_classes(tmp_path / "table.csv", names, feature="long_" * 40)
    page, _ = report("table.csv", "--label", "label", "--learner", "forest", *QUICK)
    assert "26 most confused of 60" in page.inner_text("#confusion p")
    assert_tidy(page)


def test_the_tables_of_a_search_fit(tussock, open_page, tmp_path):
    write_classes(tmp_path / "table.csv", ["no", "yes"], rows=200)
    tussock("tune", "table.csv", "--label", "label", "--trials", 3, "-o", "model", "--report", "report.html")
    page = open_page(tmp_path / "report.html")
    assert page.locator("table.text").count() > 0
    assert_tidy(page)


def test_the_demo_page_says_that_it_is_simulated(open_page, demo):
    page = open_page(demo / "tussock-demo.html")
    assert "simulated" in page.inner_text("h1")
    assert_tidy(page)


@pytest.mark.parametrize(
    "arguments",
    [
        "terrain/borealtc --speed velL,velR",
        "tables/letter.csv --label lettr",
        "tables/housing.csv --label median_house_value",
        "tables/rank.train --objective rank:ndcg",
    ],
)
def test_public_data_is_tidy(report, shared_data, arguments):
    path, *options = arguments.split()
    page, _ = report(shared_data / path, *options, *QUICK)
    assert_tidy(page)
