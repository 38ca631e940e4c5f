"""A folder of files is one table."""

import json

import pytest

HEADER = "speed;ground;label\n"
ROWS = [f"{row},5;{['ice', 'mud', 'sand'][row % 3]};{int(row % 3 == 0 or row > 30)}\n" for row in range(40)]


@pytest.fixture
def write_shards(tmp_path):
    (tmp_path / "whole.csv").write_text(HEADER + "".join(ROWS))
    (tmp_path / "shards").mkdir()

    def write(*texts, ending=""):
        for name, text in zip("abcd", texts, strict=False):
            (tmp_path / "shards" / (name + ending)).write_text(text)

    return write


@pytest.mark.parametrize("later_header", [HEADER, HEADER.upper(), ""])
def test_shards_give_the_model_and_predictions_of_one_file(tussock, tmp_path, write_shards, later_header):
    write_shards("", HEADER, later_header + "".join(ROWS[:25]).rstrip(), later_header + "".join(ROWS[25:]))
    for data in ("whole.csv", "shards"):
        tussock("train", data, "-o", f"{data}.model")
    assert (tmp_path / "shards.model").read_bytes() == (tmp_path / "whole.csv.model").read_bytes()
    assert (
        tussock("predict", "shards.model", "shards").stdout
        == tussock("predict", "shards.model", "whole.csv").stdout
    )


@pytest.mark.parametrize("header", ["ground;speed;label\n", "speed;label\n", "v;kind;y\n"])
def test_a_shard_with_other_columns_is_named(tussock, write_shards, header):
    write_shards(HEADER + "".join(ROWS), header + "".join(ROWS))
    assert "shards/b" in tussock("train", "shards", "-o", "model", status=1).stderr


def test_a_shard_is_not_overwritten(tussock, write_shards):
    write_shards(HEADER + "".join(ROWS))
    assert "also an input" in tussock("train", "shards", "-o", "shards/a", status=2).stderr
    assert "read as part of" in tussock("train", "shards", "-o", "shards/model", status=2).stderr


def test_a_folder_of_labelled_logs_loses_its_clocks_as_a_table_and_is_signals_with_a_recipe(
    tussock, write_shards
):
    logs = [
        "time,az,label\n" + "".join(f"{at / 50},{at % step},{step}\n" for at in range(200))
        for step in (3, 7, 3, 7)
    ]
    write_shards(*logs, ending=".csv")
    as_table = tussock("train", "shards", "-o", "model")
    assert "of 1 features" in as_table.stdout and "--recipe" in as_table.stderr
    tussock("train", "shards", "-o", "model", "--recipe", "statistics", "--label", "label")
    scores = json.loads(tussock("evaluate", "shards", "--model", "model", "--json").stdout)
    assert scores["accuracy"] == 1 and len(scores["per_recording"]) == 4
