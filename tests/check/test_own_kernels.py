"""The checker finds nothing in the examples, nor in the array and image kernels."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.command import ROOT, TIMEOUT


@pytest.fixture
def findings_in(tmp_path):
    def run(*arguments, cwd):
        report = tmp_path / "report.jsonl"
        report.touch()
        checked = {
            "CROSSWARP_CHECK": "1",
            "CROSSWARP_CHECK_REPORT": str(report),
            "CROSSWARP_DEVICE": "cpu",
        }
        ended = subprocess.run(
            [sys.executable, *arguments],
            cwd=cwd,
            env=os.environ | checked,
            capture_output=True,
            text=True,
            timeout=10 * TIMEOUT,
        )
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return [each for line in report.read_text().splitlines() for each in json.loads(line)]

    return run


def test_the_array_and_image_kernels_are_clean(findings_in, tmp_path):
    findings = findings_in(Path(__file__).with_name("own_kernels.py"), cwd=tmp_path)
    assert [each["kernel"] for each in findings] == ["racy"], findings


def test_the_examples_own_tests_pass_under_the_checker(findings_in):
    options = ["-q", "-p", "no:cacheprovider", "-W", "error::crosswarp.KernelWarning"]
    assert findings_in("-m", "pytest", *options, "tests/examples/test_examples.py", cwd=ROOT) == []
