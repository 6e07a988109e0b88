"""Every buggy kernel gives exactly the findings that its comments mark, and its twin gives none."""

import re
import warnings
from pathlib import Path

import crosswarp as cw
import numpy as np
import pytest

FOLDER = Path(__file__).parent
MARK = re.compile(r"// finds: (\w+)(?: at (\w+))?")


def marked_cases(file):
    lines = file.read_text().splitlines()
    cases = {}
    for number, line in enumerate(lines, 1):
        if started := re.match(r"KERNEL\((\w+)\)", line):
            marks = cases[started[1]] = set()
        if mark := MARK.search(line):
            labelled = (n for n, other in enumerate(lines, 1) if other.endswith(f"// {mark[2]}"))
            marks.add((mark[1], next(labelled) if mark[2] else number))
    return [pytest.param(file, name, marks, id=name) for name, marks in cases.items()]


def findings_of(kernel):
    x, y = np.arange(128, dtype=np.int32), np.zeros(128, np.int32)
    try:
        with warnings.catch_warnings(action="error", category=cw.KernelWarning):
            kernel(x, y, groups=2, group_size=64, shared_bytes=256, device="cpu", check=True)
    except (cw.KernelFault, cw.KernelWarning) as raised:
        if not raised.findings:
            raise
        return raised.findings
    return ()


@pytest.mark.parametrize(
    ("file", "name", "marks"),
    [
        case
        for name in ("races.cu", "others.cu", "cases.metal")
        for case in marked_cases(FOLDER / name)
    ],
)
def test_bug_is_found_at_its_lines_and_its_twin_is_clean(file, name, marks):
    module = cw.load(file)
    assert findings_of(module[f"{name}<false>"]) == ()
    findings = findings_of(module[f"{name}<true>"])
    found = {
        (finding.kind, int(location.split(":")[-2]))
        for finding in findings
        for location in (finding.location, finding.other_location)
        if location
    }
    assert marks
    assert found == marks, "\n".join(finding.message for finding in findings)


def test_a_total_that_one_thread_keeps_in_a_loop_is_no_race():
    kernel = cw.compile(
        """__global__ void total(int* x, int* y) {
          __shared__ int sum;
          if (threadIdx.x == 0) sum = 0;
          for (int j = 0; j < x[9]; ++j) {
            if (threadIdx.x == 0) sum += x[j];
          }
          if (threadIdx.x == 0) y[blockIdx.x] = sum;
        }""",
        language="cuda",
    )["total"]
    assert not findings_of(kernel)
