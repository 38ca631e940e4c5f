"""Each way of getting Tussock, used from outside the checkout. Run it with `./run test --all`.

Every build here sits one folder below its sources, as build/ does, so that ccache has seen its files before.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "apps" / "examples"


def run(*command, **environment):
    # Left alone, scikit-build-core calls the compiler by another name than CMake, and ccache misses.
    environment = {"CXX": "c++", **os.environ, **{name: str(value) for name, value in environment.items()}}
    environment.pop("PYTHONPATH", None)
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def build(source, folder, *options, **environment):
    run(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        source,
        "-B",
        folder,
        "-DCMAKE_BUILD_TYPE=Release",
        *options,
        **environment,
    )
    run("cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0))), **environment)


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installation, so that nothing in it may know where it is."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture
def sources(tmp_path):
    """The working tree, with whatever is not yet committed."""
    ignored = shutil.ignore_patterns(".*", "build", "build-*", "__pycache__")
    return shutil.copytree(ROOT, tmp_path / "tussock", ignore=ignored)


def test_a_cmake_project_uses_the_installed_package(prefix, tmp_path):
    project = shutil.copytree(EXAMPLES, tmp_path / "project")
    headers = sorted(path.relative_to(prefix / "include") for path in prefix.rglob("*.h"))
    (project / "everything.cpp").write_text(
        "".join(f"#include <{header}>\n" for header in headers)
        + 'int main() { return tussock::open_backend("cpu") || tussock::recipes().empty(); }\n'
    )
    with (project / "CMakeLists.txt").open("a") as lists:
        lists.write("add_executable(everything everything.cpp)\n")
        lists.write("target_link_libraries(everything Tussock::cuda Tussock::features Tussock::smote)\n")
        lists.write("target_link_libraries(everything Tussock::pipeline)\n")
    build(project, "built", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run("built/example_cpp") == run("built/example_c") == "gravel\n"
    run("built/everything")
    assert run(prefix / "bin" / "tussock", "--version").startswith("tussock ")


def test_a_cmake_project_uses_add_subdirectory(sources, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(Robot C CXX)\n"
        "add_subdirectory(tussock EXCLUDE_FROM_ALL)\nadd_subdirectory(tussock/apps/examples examples)\n"
    )
    build(tmp_path, sources / "build", CCACHE_BASEDIR=tmp_path)
    for program in ("example_cpp", "example_c"):
        assert run(sources / "build" / "examples" / program) == "gravel\n"


def test_a_c_program_builds_through_pkg_config(prefix):
    (description,) = prefix.rglob("tussock.pc")
    flags = run("pkg-config", "--cflags", "--libs", "tussock", PKG_CONFIG_PATH=description.parent).split()
    run("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", EXAMPLES / "example.c", *flags, "-o", "example")
    assert run("./example", LD_LIBRARY_PATH=description.parents[1]) == "gravel\n"


def test_the_c_library_is_versioned_and_exports_only_its_own_symbols(prefix):
    (library,) = prefix.rglob("libtussock.so.0")
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    assert "tussock_train@@TUSSOCK_0" in symbols
    assert [symbol for symbol in symbols if not symbol.lower().startswith("tussock_")] == []


def install_and_use(requirement, *options, **environment):
    run(sys.executable, "-m", "venv", "environment")
    run("environment/bin/pip", "install", "--no-compile", requirement, *options, **environment)
    assert run("environment/bin/python", shutil.copy(EXAMPLES / "example.py", ".")) == "gravel\n"
    assert "accuracy" in run("environment/bin/tussock", "demo").lower()


def test_a_clean_environment_installs_a_wheel(tmp_path):
    folder = f"--config-settings=build-dir={ROOT / 'build-wheel'}"
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", folder, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert "abi3" in wheel.name or sys.version_info < (3, 12)
    install_and_use(wheel)
    assert {"tussock/py.typed", "tussock/_core.pyi"} <= set(zipfile.ZipFile(wheel).namelist())


def test_a_clean_environment_installs_from_git(sources, tmp_path):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        run("git", "-C", sources, *arguments)
    install_and_use(
        f"git+{sources.as_uri()}", SKBUILD_BUILD_DIR="build", TMPDIR=tmp_path, CCACHE_BASEDIR=tmp_path
    )
