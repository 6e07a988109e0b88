"""Builds and checks a user's programs against an installed Crosswarp."""

import os
import re
import subprocess

import numpy as np
from numpy.testing import assert_allclose

from tests.cli.command import ROOT, TIMEOUT, build_setting

EXAMPLES = ROOT / "examples"
SQUARES = ["1", "4", "9", "16"]


def output_of(*command, **variables):
    run = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def assert_exponentials(printed):
    numbers = re.findall(r"[\d.]+", printed.partition("dtype")[0])
    assert_allclose(np.array(numbers, float), np.exp(np.arange(-1, 5)), 1e-5)


def assert_a_cmake_project_runs(prefix, folder):
    cmake = build_setting("CMAKE_COMMAND")
    inherited = ["CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "CMAKE_MAKE_PROGRAM"]
    output_of(
        cmake,
        f"-S{ROOT}/tests/install/consumer",
        f"-B{folder}",
        f"-G{build_setting('CMAKE_GENERATOR')}",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-DEXAMPLES={EXAMPLES}",
        *(f"-D{name}={build_setting(name)}" for name in inherited),
    )
    output_of(cmake, "--build", folder)
    assert output_of(folder / "hello").split() == SQUARES
    assert_exponentials(output_of(folder / "exp_body"))
