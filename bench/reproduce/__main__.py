"""Runs the comparisons, prints their tables, and puts them in docs/accuracy.md."""

import argparse
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

from bench.datasets import ROOT, SHARED
from bench.markdown import write_section
from bench.recordings import read_drives
from bench.reproduce import adaptive_forests, recipes, smote_boosting


def sections_for(data: Path, scratch: Path) -> dict[str, Callable[[], str]]:
    if (data / "X_train.csv").is_file():
        return {"kaggle": lambda: smote_boosting.on_kaggle(data)}
    boreal = data / "terrain" / "borealtc"
    if not boreal.is_dir():
        raise SystemExit(f"{data} holds neither terrain/borealtc nor Kaggle's X_train.csv and y_train.csv")
    drives = read_drives(boreal)
    return {
        "recipes": lambda: recipes.compare(data / "terrain"),
        "smote": lambda: smote_boosting.on_drives(drives),
        "classifiers": lambda: adaptive_forests.compare_classifiers(drives),
        "switch": lambda: adaptive_forests.compare_switches(boreal),
        "confusion": lambda: adaptive_forests.confusion_by_speed(drives, scratch / "confusion"),
        "online": lambda: recipes.on_spliced_drive(drives, scratch / "online"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run reproduce", description=__doc__)
    parser.add_argument(
        "data",
        nargs="?",
        type=Path,
        default=SHARED,
        metavar="DATA",
        help="a folder with terrain/borealtc and terrain/vulpi, or with Kaggle CareerCon's files",
    )
    parser.add_argument("--only", nargs="+", metavar="SECTION", help="only these sections of the page")
    arguments = parser.parse_args()
    # The baselines keep their default settings, as in the papers, and some do not converge with them.
    warnings.filterwarnings("ignore", module="sklearn")
    warnings.filterwarnings("ignore", message=".*so SMOTE")  # Said of each small class, in each fold.
    with tempfile.TemporaryDirectory() as scratch:
        sections = sections_for(arguments.data, Path(scratch))
        if unknown := set(arguments.only or []) - set(sections):
            parser.error(f"there is no section {unknown.pop()}; choose from {', '.join(sections)}")
        for name in arguments.only or sections:
            text = sections[name]()
            print(f"## {name}\n\n{text}", flush=True)
            write_section(ROOT / "docs" / "accuracy.md", name, text)


main()
