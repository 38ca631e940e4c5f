"""One simulated recording, laid out as phone apps, sensor vendors and robot tools save theirs."""

import io
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import BINARY

ROWS, RATE = 400, 100
COUNT = np.arange(ROWS)
SAMPLES = np.random.default_rng(0).normal(size=(ROWS, 3)).round(4)
EPOCH = 1_717_199_998  # Two seconds before midnight, UTC.
NANOSECONDS = EPOCH * 10**9 + COUNT * 10**7
DATES = pd.to_datetime(NANOSECONDS)
WINDOWS = ["--recipe", "statistics", "--window", 1, "--hop", 1]


def log(before, channels=("ax", "ay", "az"), after=None, top="", **options):
    """The columns `before`, then the samples, then the columns `after`."""
    table = pd.DataFrame({**before, **dict(zip(channels, SAMPLES.T, strict=True)), **(after or {})})
    return top + table.to_csv(index=False, **options)


def axes(pattern, letters="xyz"):
    return [pattern.format(letter) for letter in letters]


def to_milliseconds(pattern):
    return DATES.strftime(pattern).str[:-3]


XSENS = axes("Acc_{}", "XYZ")
FORMS = {
    "phyphox": log(
        {"Time (s)": COUNT / RATE},
        axes("Acceleration {} (m/s^2)"),
        sep=";",
        decimal=",",
        float_format="%.9E",
    ),
    "Sensor Logger": log({"time": NANOSECONDS, "seconds_elapsed": COUNT / RATE}, "zyx"),
    "Physics Toolbox": log(
        {"time": to_milliseconds("%H:%M:%S:%f")}, axes("gF{}"), {"": ""}, top="# sensor:g_force\n"
    ),
    "Xsens MTi": log(
        {"PacketCounter": (65_400 + COUNT) % 65_536, "SampleTimeFine": 7_000 + 100 * COUNT},
        XSENS,
        {"UTC_Second": COUNT // RATE},
        top="// General information:\n//  Coordinate system: ENU\n",
        sep="\t",
    ),
    "Xsens MTw": log(
        {"PacketCounter": COUNT, "SampleTimeFine": ""}, XSENS, top="// Update Rate: 100.0Hz\n", sep="\t"
    ),
    "Xsens DOT": log(
        {"PacketCounter": COUNT, "SampleTimeFine": 3_000_000_000 + 10_000 * COUNT},
        XSENS,
        top="sep=,\nDeviceTag:,left\nOutputRate:,100Hz\n\n",
    ),
    "WitMotion": log(
        {
            "Time": (DATES.floor("40ms")).strftime(" %H:%M:%S.%f").str[:-3],
            "Device name": "WT901(c4:0e)",
            "Chip Time()": to_milliseconds("%Y-%-m-%-d %H:%M:%S:%f"),
        },
        axes("Acceleration {}(g)", "XYZ"),
        sep="\t",
    ),
    "x-io": log({"Timestamp (us)": 392_093_562 + 10_000 * COUNT}, axes("Accelerometer {} (g)", "XYZ")),
    "EuRoC": log({"#timestamp [ns]": NANOSECONDS}, axes("a_RS_S_{} [m s^-2]")),
    "PX4 ulog2csv": log(
        {"timestamp": 112_614_307 + 10_000 * COUNT, "accelerometer_timestamp_relative": 0},
        axes("accelerometer_m_s2[{}]", "012"),
        {"accelerometer_integral_dt": 9_990 + COUNT % 7},
    ),
    "PlotJuggler": log(
        {"__time": [f"{EPOCH + row // RATE}.{row % RATE:02}0000" for row in COUNT], "/imu/header/seq": COUNT},
        axes("/imu/linear_acceleration/{}"),
    ),
    "rostopic": log(
        {"%time": NANOSECONDS + 9_000_000 * COUNT, "field.header.stamp": NANOSECONDS},
        axes("field.linear_acceleration.{}"),
    ),
    "Arduino": log({"millis": 5_000 + 10 * COUNT}, lineterminator="\r\n"),
    "pandas, with dates for an index": log({"": DATES}),
    "R, with a time zone": log(
        {"": COUNT + 1, "when": DATES.tz_localize("UTC").tz_convert("+05:30").map(pd.Timestamp.isoformat)}
    ),
    "Excel, with a date beside the time": log(
        {"Date": DATES.strftime("%d.%m.%Y"), "Time": to_milliseconds("%H:%M:%S,%f")},
        top="\ufeffDrive 3;;;;\n",
        sep=";",
        decimal=",",
    ),
}


def write(folder, text, name="log.csv"):
    (folder / name).parent.mkdir(exist_ok=True, parents=True)
    (folder / name).write_text(text, encoding="utf-8", newline="")
    return name


def survey(tussock, *arguments):
    return json.loads(tussock("inspect", *arguments, "--json").stdout)


@pytest.mark.parametrize("form", FORMS)
def test_each_exporters_log_gives_the_rate_and_just_the_samples(tussock, tmp_path, form):
    name = write(tmp_path, FORMS[form])
    found = survey(tussock, name)
    assert (found["rows"], found["rate_hz"]) == (ROWS, RATE)
    table = pd.read_csv(io.StringIO(tussock("features", name, *WINDOWS).stdout))
    np.testing.assert_allclose(table.filter(regex="_mean$"), SAMPLES.reshape(4, RATE, 3).mean(1), rtol=1e-5)


def train_on(tussock, folder, text, ending="csv", *options):
    lines = text.splitlines(keepends=True)
    top = "".join(lines[:-ROWS])
    write(folder, top + "".join(lines[-ROWS:-200]), f"{ending}/ice/one.{ending}")
    write(folder, top + "".join(lines[-200:]), f"{ending}/snow/one.{ending}")
    small = ["--recipe", "statistics", "--window", 0.2, "--hop", 0.1, "--n-estimators", 3]
    tussock("train", ending, "-o", "model", *small, *options)
    return (folder / "model").read_bytes()


def test_every_kind_of_clock_gives_the_same_model(tussock, tmp_path):
    clocks = [COUNT / RATE, 10 * COUNT, NANOSECONDS, NANOSECONDS / 1e9, DATES, DATES.strftime("%H:%M:%S.%f")]
    models = {train_on(tussock, tmp_path, log({"time": clock})) for clock in clocks}
    models.add(train_on(tussock, tmp_path, log({"time": DATES}, sep="\t"), "txt"))
    assert len(models) == 1


@pytest.mark.parametrize("form", ["Physics Toolbox", "Xsens MTi", "Xsens MTw", "R, with a time zone"])
def test_a_pipe_is_classified_as_its_file_is(tussock, tmp_path, form):
    train_on(tussock, tmp_path, FORMS[form])
    from_file = tussock("classify", "model", write(tmp_path, FORMS[form])).stdout
    piped = subprocess.run(
        [BINARY, "classify", "model"], input=FORMS[form], cwd=tmp_path, capture_output=True, text=True
    )
    assert len(from_file.splitlines()) == 39
    assert piped.stdout == from_file, piped.stderr


def test_a_stated_rate_yields_to_the_option_but_not_to_the_models(tussock, tmp_path):
    train_on(tussock, tmp_path, log({}), "csv", "--rate", RATE)
    slower = write(tmp_path, log({}, top="// Sample rate: 50.0Hz\n"))
    assert "at 50 Hz" in tussock("predict", "model", slower, status=1).stderr
    assert "although 50 Hz is stated" in tussock("predict", "model", slower, "--rate", RATE).stderr


def test_a_counter_that_skips_is_reported_where_there_is_no_clock(tussock, tmp_path):
    name = write(tmp_path, log({"Counter": COUNT + 3 * (COUNT >= 50)}))
    notes = tussock("features", name, "--rate", RATE, *WINDOWS).stderr
    assert 'log.csv:52: column "Counter": the counter skips' in notes


@pytest.mark.parametrize(
    ("clock", "message"),
    [
        (DATES.strftime("%d/%m/%Y %H:%M:%S.%f"), "is not a time such as 2024-05-31T23:59:59.123"),
        (DATES.strftime("%Y-%m-%d %H:%M:%S"), "does not advance on 396 of 400 rows"),
        (NANOSECONDS[::-1], "the clock never advances"),
        (COUNT // 4 * 0.04 + COUNT % 4 * 1e-4, "--time none --rate HZ"),
    ],
)
def test_a_clock_that_will_not_do_is_named(tussock, tmp_path, clock, message):
    name = write(tmp_path, log({"time": clock}))
    assert message in tussock("features", name, *WINDOWS, status=1).stderr
    assert len(tussock("features", name, "--time", "none", "--rate", RATE, *WINDOWS).stdout.splitlines()) == 5


@pytest.mark.parametrize(
    ("name", "reading", "clock", "seconds_per_tick"),
    [
        ("euroc.csv", {}, "#timestamp [ns]", 1e-9),
        ("phyphox.csv", {"sep": ";"}, "Time (s)", 1),
        ("rostopic_echo.csv", {}, "field.header.stamp", 1e-9),
        ("xsens.txt", {"sep": "\t", "skiprows": 4, "index_col": False}, "Counter", 1 / 50),
    ],
)
def test_public_logs_have_the_rows_and_rate_that_pandas_finds(
    tussock, shared_data, name, reading, clock, seconds_per_tick
):
    table = pd.read_csv(shared_data / "logs" / name, **reading)
    found = survey(tussock, shared_data / "logs" / name)
    assert (found["rows"], len(found["columns"])) == table.shape
    assert found["rate_hz"] == pytest.approx(1 / (table[clock].diff().mean() * seconds_per_tick), rel=1e-5)


@pytest.mark.parametrize(("unit", "step", "rate"), [("ms", 0.5, 2000), ("[min]", 1 / 600, 10)])
def test_a_row_of_units_gives_the_clock_its_own(tussock, tmp_path, unit, step, rate):
    (tmp_path / "log.csv").write_text(log({"Time": COUNT * step}).replace("\n", f"\n{unit},g,g,g\n", 1))
    assert json.loads(tussock("inspect", "log.csv", "--json").stdout)["rate_hz"] == pytest.approx(rate)


def test_of_two_stated_rates_neither_is_taken(tussock, tmp_path):
    top = "# Magnetometer sample rate: 10 Hz\n# Accelerometer sample rate: 50 Hz\n"
    (tmp_path / "log.csv").write_text(log({}, top=top))
    assert "--rate" in tussock("features", "log.csv", status=2).stderr


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_header_that_omits_the_row_names_does_not_shift_the_columns(tussock, tmp_path, separator):
    table = pd.DataFrame(
        {"a": SAMPLES[:, 0], "b": SAMPLES[:, 1], "label": np.where(SAMPLES[:, 0] > 0, "yes", "no")}
    )
    table.to_csv(tmp_path / "clean", index=False)
    table.to_csv(tmp_path / "short", index_label=False, sep=separator)
    for name in ("clean", "short"):
        tussock("train", name, "-o", f"{name}.model", "--n-estimators", 3)
    assert (tmp_path / "short.model").read_bytes() == (tmp_path / "clean.model").read_bytes()


def test_amounts_of_money_do_not_become_classes(tussock, tmp_path):
    (tmp_path / "table.csv").write_text("a,label\n" + "".join(f"{at % 7},${at}.50\n" for at in range(60)))
    assert "bare numbers" in tussock("train", "table.csv", "-o", "model", status=2).stderr
