"""A failed save leaves the earlier model whole, and oversized input is refused in little memory."""

import ctypes
import json
import os
import re
import resource
import signal
import struct
import subprocess

import pytest
from conftest import BINARY, ROOT

TRAIN = [BINARY, "train", ROOT / "tests/cases/early_stop.csv", "-o", "models/model.json"]
BILLIONS = 4_000_000_000


@pytest.fixture
def earlier(tmp_path):
    """Saves a model, and requires at the end that it is unchanged and still opens."""
    path = tmp_path / "models/model.json"
    path.parent.mkdir()
    subprocess.run([*TRAIN, "--n-estimators", "2"], cwd=tmp_path, check=True, capture_output=True)
    content = path.read_bytes()
    yield path
    assert path.read_bytes() == content
    subprocess.run([BINARY, "inspect", path], check=True, capture_output=True)


def test_a_disk_that_fills_up(earlier, tmp_path):
    def leave_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    result = subprocess.run(TRAIN, cwd=tmp_path, capture_output=True, preexec_fn=leave_little_room)
    assert result.returncode == 1 and b"models/model.json: cannot write" in result.stderr
    assert list(earlier.parent.iterdir()) == [earlier]


def test_an_unwritable_folder(earlier, tmp_path):
    def obey_permissions():
        """Root ignores them unless the program starts without the capability to."""
        drop_from_bounding_set, override_permissions = 24, 1
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0)

    earlier.parent.chmod(0o555)
    writable = subprocess.run(["test", "-w", earlier.parent], preexec_fn=obey_permissions).returncode == 0
    if writable:
        pytest.skip("this process can write to any folder, and cannot give that up")
    result = subprocess.run(TRAIN, cwd=tmp_path, capture_output=True, preexec_fn=obey_permissions)
    earlier.parent.chmod(0o755)
    assert result.returncode == 1 and b"cannot write: Permission denied" in result.stderr


def test_closed_pipes_do_not_stop_a_save_halfway(tussock, tmp_path):
    (tmp_path / "models").mkdir()
    tussock(*TRAIN[1:])
    whole = (tmp_path / "models/model.json").read_bytes()
    tussock(*TRAIN[1:], "--n-estimators", 2)
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run(TRAIN, cwd=tmp_path, stdout=writer, stderr=writer).returncode == 0
    os.close(writer)
    assert [path.read_bytes() for path in (tmp_path / "models").iterdir()] == [whole]


def test_a_model_written_into_a_closed_pipe_is_an_error(earlier):
    reader, writer = os.pipe()
    command = [BINARY, "train", TRAIN[2], "--start-from", earlier, "-o", f"/dev/fd/{writer}"]
    with subprocess.Popen(
        [*command, "--n-estimators=2000"], pass_fds=[writer], stderr=subprocess.PIPE
    ) as process:
        os.close(writer)
        os.read(reader, 1)
        os.close(reader)
        assert b"cannot write: Broken pipe" in process.stderr.read()
    assert process.returncode == 1


def test_a_kill_in_the_middle_of_a_save(earlier, tmp_path):
    """The library that is preloaded here writes half of the model's bytes, and then sends the kill."""
    (tmp_path / "kill.c").write_text("""
        #include <signal.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        ssize_t write(int file, const void* bytes, size_t size) {
          if (size < 4096) return syscall(SYS_write, file, bytes, size);
          syscall(SYS_write, file, bytes, size / 2);
          return raise(SIGKILL);
        }""")
    subprocess.run(["cc", "-shared", "-fPIC", "kill.c", "-o", "kill.so"], cwd=tmp_path, check=True)
    environment = os.environ | {"LD_PRELOAD": "./kill.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    result = subprocess.run(TRAIN, cwd=tmp_path, env=environment, capture_output=True)
    assert result.returncode == -signal.SIGKILL
    (partial,) = earlier.parent.glob(".*.partial")
    assert partial.stat().st_size >= 2048


@pytest.fixture(scope="module")
def cap_memory():
    """The address sanitizer reserves terabytes of addresses, so its build runs without the cap."""
    if b"__asan_init" in BINARY.read_bytes():
        return None
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.fixture
def refusal(tmp_path, cap_memory):
    """The error for a file named `input` with the given content."""

    def run(content, *arguments):
        (tmp_path / "input").write_bytes(content)
        # Each thread reserves addresses for a stack and a heap, which would count towards the cap.
        result = subprocess.run(
            [BINARY, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"OMP_NUM_THREADS": "2"},
            capture_output=True,
            text=True,
            preexec_fn=cap_memory,
        )
        assert result.returncode in (1, 2) and not (tmp_path / "out").exists()
        return result.stderr

    return run


SHORT_LOG = b"t,az\n" + b"".join(b"%.2f,%d\n" % (row / 100, row % 7) for row in range(300))
PAST_A_LIMIT = {
    "columns": (lambda: b"1," * 5_000_000 + b"1\n", "train --label 1", "limit of 100000"),
    "first row": (lambda: b"a" * (100 << 20), "train --label 1", "limit of 16 MiB"),
    "later row": (lambda: b"x,y\n" + b"1,2\n" * 200 + b"1," * (50 << 20), "train", "limit of 16 MiB"),
    "short rows": (lambda: (b"1," * 9_999 + b"1\n") * 200 + b"1\n" * 10**6, "train --label 1", "has 1 cell"),
    "LibSVM index": (lambda: b"1 1:1\n0 %d:1\n" % BILLIONS, "train", "below 2^20"),
    "channels": (lambda: b"1," * 5_000 + b"1\n", "features --rate 1", "more than the 4096"),
    "window": (lambda: SHORT_LOG, "features --window 1e9", "to 10000000"),
    "rate": (lambda: SHORT_LOG, "features --rate 1e12", "outside the limits"),
    "sample": (lambda: SHORT_LOG + b"3,1e31\n", "features", "too large for a sample"),
    "nested settings": (lambda: b"[" * (10 << 20), "train data.csv --config", "nested too deeply"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(refusal, limit):
    make, command, message = PAST_A_LIMIT[limit]
    assert message in refusal(make(), *command.split(), "input", "-o", "out")


ENDLESS = 50 << 20
UBJSON_BILLIONS = b"#L" + struct.pack(">q", BILLIONS)
HOSTILE_MODELS = {
    "nested text": (lambda: b'{"format":' + b"[" * ENDLESS, "nests"),
    "nested compact": (lambda: b"\x89TUSSOCK\r\n" + b'{"a":' * (ENDLESS // 5) + b"\n", "nests"),
    "nested XGBoost JSON": (lambda: b'{"gradient_booster":' + b"[" * ENDLESS, "nests"),
    "nested UBJSON": (lambda: b"{i\1a" + b"[" * ENDLESS, "nests"),
    "UBJSON nulls": (lambda: b"{i\1a[$Z" + UBJSON_BILLIONS + b"}", "more values than it has bytes"),
    "UBJSON floats": (lambda: b"{i\1a[$d" + UBJSON_BILLIONS + b"}", "cut off"),
    "UBJSON arrays": (lambda: b"{i\1a[" + UBJSON_BILLIONS + b"[]}", "damaged"),
}


@pytest.mark.parametrize("kind", HOSTILE_MODELS)
def test_a_hostile_model_is_refused(refusal, kind):
    make, message = HOSTILE_MODELS[kind]
    assert message in refusal(make(), "inspect", "input")


def test_our_model_may_not_claim_billions_of_nodes(refusal):
    magic, description, arrays = (ROOT / "tests/engine/models/version_1.tussock").read_bytes().split(b"\n", 2)
    model = json.loads(description)
    model["ensembles"][0]["trees"][0]["nodes"] = BILLIONS
    tampered = b"\n".join([magic, json.dumps(model).encode(), arrays])
    assert "a count or index is not from 0 to" in refusal(tampered, "inspect", "input")


@pytest.mark.parametrize("count", ["num_nodes", "num_trees", "num_feature", "num_class"])
def test_xgboosts_model_may_not_claim_billions(refusal, count):
    text = (ROOT / "tests/python/xgboost_models/2.1-regression.json").read_bytes()
    tampered = re.sub(rb'"%s":"\d+"' % count.encode(), b'"%s":"%d"' % (count.encode(), BILLIONS), text)
    assert count in refusal(tampered, "inspect", "input")
