"""The command and Python on the device `metal`: a Mac's GPU, or else the stand-in."""

import json
import os
import subprocess
import sys

import pytest

from tests.cli.command import BUILD_DIR, ROOT

IS_MAC = sys.platform == "darwin"
needs_stand_in = pytest.mark.skipif(IS_MAC, reason="only the stand-in can play another Mac")
RUN = "run INVERSE_SQRT scale=1,4,16 n=3 --total-threads 3 --print scale"


def with_metal(**variables):
    stand_in = {} if IS_MAC else {"LD_PRELOAD": str(BUILD_DIR / "tests/stand-in/libmetal.so")}
    return os.environ | {"CROSSWARP_METAL": "1"} | stand_in | variables


@pytest.fixture
def gpu(crosswarp):
    found = json.loads(crosswarp.output("devices --json", env=with_metal()))[0]
    if IS_MAC and found["name"] != "metal":
        pytest.skip("this Mac has no GPU that Metal can use")
    return found


def test_python(gpu):
    command = [sys.executable, "-m", "pytest", "--quiet", "tests/apple/on_metal.py"]
    run = subprocess.run(
        command,
        env=with_metal(),
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_command_takes_the_gpu_by_default(crosswarp, gpu):
    assert (gpu["name"], gpu["max_shared_bytes"]) == ("metal", 32768)
    assert crosswarp.output(RUN, env=with_metal()) == "scale = 1, 0.5, 0.25\n"
    info = crosswarp.output("info INVERSE_SQRT", env=with_metal())
    assert info == crosswarp.output("info INVERSE_SQRT --device metal", env=with_metal())
    assert info != crosswarp.output("info INVERSE_SQRT --device cpu", env=with_metal())


@needs_stand_in
@pytest.mark.parametrize("version", ["14", "26"])
def test_each_version_of_macos_gets_options_that_it_has(crosswarp, version):
    output = crosswarp.output(f"{RUN} --device metal", env=with_metal(STAND_IN_MACOS=version))
    assert output == "scale = 1, 0.5, 0.25\n"


@needs_stand_in
@pytest.mark.parametrize(
    ("environment", "reason"),
    [
        ({"LD_PRELOAD": ""}, "needs a Mac"),
        ({"CROSSWARP_METAL": "0"}, "CROSSWARP_METAL is 0"),
        ({"STAND_IN_MACOS": "13"}, "macOS 14 or later"),
        ({"STAND_IN_GPU": "intel"}, "Intel Iris is not supported"),
        ({"STAND_IN_GPU": "none"}, "finds no GPU"),
    ],
)
def test_an_absent_gpu_is_explained_and_the_cpu_still_works(crosswarp, environment, reason):
    env = with_metal(**environment)
    assert reason in crosswarp.error(f"{RUN} --device metal", env=env)
    assert crosswarp.output(RUN, env=env) == "scale = 1, 0.5, 0.25\n"
