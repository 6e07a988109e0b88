"""The wheel that `./dev test` makes works alone, in a new environment outside the checkout."""

import importlib.metadata
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.cli.command import ROOT, TIMEOUT
from tests.install.programs import EXAMPLES, assert_a_cmake_project_runs, output_of


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "an environment"
    output_of(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    output_of(*pip, "install", "--no-index", wheel, PYTHONPATH="")
    return folder


@pytest.fixture
def run(environment, tmp_path):
    """Runs a program of the environment, with no compiler on the PATH and an empty cache."""

    def run(*command, status=0):
        variables = {"PATH": str(environment / "bin"), "CROSSWARP_CACHE_DIR": str(tmp_path)}
        result = subprocess.run(
            command, env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT
        )
        assert result.returncode == status, result.stderr
        return result.stdout

    return run


def test_python_runs_a_kernel_on_the_wheels_own_libraries(run, environment):
    program = Path(__file__).with_name("run_a_kernel.py").read_text()
    squares, *libraries = run("python", "-c", program).splitlines()
    assert squares == "[1.0, 4.0, 9.0, 16.0]"
    assert {"libcrosswarp.so", "libcrosswarp-compiler.so"} <= {Path(p).name for p in libraries}
    assert [path for path in libraries if not Path(path).is_relative_to(environment)] == []


def test_the_command_runs_a_kernel(run):
    line = shlex.split("scale=1,4,16 n=3 --total-threads 3 --print scale")
    printed = run("crosswarp", "run", EXAMPLES / "inverse_sqrt.metal", *line)
    assert printed == "scale = 1, 0.5, 0.25\n"


def test_the_image_extra_serves_python_and_the_command(run, environment, wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        assert re.search(rb'Requires-Dist: pyvips-binary.*extra == "image"', archive.read(name))
    # As pip would install it, but with no network. Here the system's libvips would serve too, so
    # the test looks at which one is loaded.
    (packages,) = environment.glob("lib/*/site-packages")
    extra = importlib.metadata.distribution("pyvips-binary")
    for part in ("_libvips.abi3.so", "pyvips_binary.libs"):
        (packages / part).symlink_to(extra.locate_file(part))
    program = """import os, crosswarp as cw
from subprocess import STDOUT, check_output
cw.image.process(memoryview(b"ab").cast("B", (1, 2)), "in.png", "pixel")
command = ["crosswarp", "image", "in.png", "out.tif", "--expr", "1 - pixel"]
log = check_output(command, env=os.environ | {"LD_DEBUG": "files"}, stderr=STDOUT)
print(cw.image.process("out.tif", "pixel").tolist())
print(b"pyvips_binary.libs" in log, "pyvips_binary.libs" in open("/proc/self/maps").read())"""
    assert run("python", "-c", program) == "[[158, 157]]\nTrue True\n"


def test_the_command_keeps_its_exit_status(run):
    assert run("crosswarp", "run", "--no-such-option", status=2) == ""


def test_the_package_folder_is_a_prefix_for_c_and_cpp(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", os.fspath(tmp_path / "cache"))
    prefix = run("python", "-c", "import crosswarp; print(crosswarp.__path__[0])").strip()
    assert_a_cmake_project_runs(prefix, tmp_path / "consumer")


def test_it_is_at_most_60_mib(wheel):
    assert wheel.stat().st_size <= 60 * 2**20


def test_it_holds_the_licences_and_the_type_information(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    notices = {Path(name).name for name in names if ".dist-info/licenses/" in name}
    assert {"LICENSE", "llvm.txt", *os.listdir(ROOT / "licenses")} <= notices
    assert {"crosswarp/py.typed", "crosswarp/_core.pyi"} <= set(names)
