"""What can be checked of the real kernels, and of the program that holds them, without a card."""

import json
import re
import shlex
import subprocess

import pytest
from conftest import BINARY


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """The assembler's report, and each kernel's PTX, from the build's own command."""
    commands = BINARY.parent / "compile_commands.json"
    entries = json.loads(commands.read_text()) if commands.exists() else []
    entry = next((entry for entry in entries if entry["file"].endswith(".cu")), None)
    if entry is None:
        pytest.skip("this build has no CUDA kernels")
    folder = tmp_path_factory.mktemp("kernels")
    words = shlex.split(entry["command"])
    words[words.index("-o") + 1] = str(folder / "kernels.o")
    words += ["-Xptxas=-v", "--keep", f"--keep-dir={folder}"]
    report = subprocess.run(words, cwd=entry["directory"], check=True, capture_output=True, text=True).stderr
    ptx = next(folder.glob("*89.ptx")).read_text()
    return report, {
        re.search(r"runINS\w*?_\d+([A-Za-z]+?)E+v", code)[1]: code for code in ptx.split(".entry ")[1:]
    }


def test_no_kernel_spills_registers_on_any_card(compiled):
    report, kernels = compiled
    assert set(re.findall(r"for '(sm_\d+)'", report)) == {"sm_75", "sm_86", "sm_89", "sm_90"}
    assert re.findall(r"(\d+) bytes spill stores", report) == ["0"] * 4 * len(kernels)


def test_histograms_use_native_atomics_and_no_double(compiled):
    code = compiled[1]["BuildHistograms"]
    assert set(re.findall(r"(?:atom|red)\.shared\.\S+", code)) <= {
        "atom.shared.add.u32",
        "red.shared.add.u32",
    }
    assert "shared.add.u32" in code
    assert ".f64" not in code


def test_no_operation_is_fused_approximate_or_flushed_to_zero(compiled):
    for name, code in compiled[1].items():
        assert not re.findall(r"\bfma\.\S+|\S+\.approx\S*|\S+\.ftz\S*|\b(?:add|sub|mul)\.f(?:32|64)", code), (
            name
        )


def test_asking_for_a_card_that_is_absent_fails_and_writes_nothing(tussock, cases, tmp_path):
    result = tussock("train", cases / "labels_gap.csv", "-o", "model", "--device", "cuda:999", status=1)
    assert re.search("no card cuda:999|no NVIDIA driver|no CUDA card|built without CUDA", result.stderr)
    assert not (tmp_path / "model").exists()
