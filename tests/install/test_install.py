"""What `cmake --install` gives serves other projects, even after the tree is moved."""

import os
import re
import shlex
import subprocess

import pytest

from tests.cli.command import BUILD_DIR, TIMEOUT, build_setting
from tests.install.programs import (
    EXAMPLES,
    SQUARES,
    assert_a_cmake_project_runs,
    assert_exponentials,
    output_of,
)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    first = tmp_path_factory.mktemp("install") / "first"
    # Naming the component keeps the manifest of the developer's own installation as it is.
    output_of(
        build_setting("CMAKE_COMMAND"),
        "--install",
        BUILD_DIR,
        "--prefix",
        first,
        "--component",
        "Unspecified",
    )
    return first.rename(first.with_name("moved away"))


@pytest.fixture(autouse=True)
def empty_cache(kernel_cache, tmp_path, monkeypatch):
    """Makes each program load the installed compiler."""
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", str(tmp_path / "cache"))


def test_the_command_runs_on_the_installed_libraries_alone(prefix):
    line = shlex.split("scale=1,4,16 n=3 --total-threads 3 --print scale")
    command = [prefix / "bin/crosswarp", "run", EXAMPLES / "inverse_sqrt.metal", *line]
    run = subprocess.run(
        command,
        env=os.environ | {"LD_DEBUG": "libs"},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert run.stdout == "scale = 1, 0.5, 0.25\n"
    loaded = re.findall(r"calling init: (.*libcrosswarp.*)", run.stderr)
    assert [path.startswith(str(prefix)) for path in loaded] == [True, True]


def test_a_cmake_project_finds_both_libraries(prefix, tmp_path):
    assert_a_cmake_project_runs(prefix, tmp_path)


def run_with_pkg_config(prefix, package, compile_command, program):
    libraries = prefix / build_setting("CMAKE_INSTALL_LIBDIR")
    flags = output_of(
        "pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=str(libraries / "pkgconfig")
    )
    output_of(*compile_command, *shlex.split(flags), f"-Wl,-rpath,{libraries}", "-o", program)
    return output_of(program)


def test_pkg_config_builds_a_c_program(prefix, tmp_path):
    command = [build_setting("CMAKE_C_COMPILER"), EXAMPLES / "exp_body.c"]
    assert_exponentials(run_with_pkg_config(prefix, "crosswarp-mlxc", command, tmp_path / "exp"))


def test_pkg_config_builds_a_cpp_program(prefix, tmp_path):
    command = [build_setting("CMAKE_CXX_COMPILER"), "-std=c++20", EXAMPLES / "hello.cpp"]
    assert run_with_pkg_config(prefix, "crosswarp", command, tmp_path / "hello").split() == SQUARES
