"""How the script in ./dev gpu-check's pack runs tests and judges them."""

import os
import sys
import time

from scripts.gpu_check import check

# Like a card after a fault, it fails every test that follows the one called "faults".
PROGRAM = """
import sys, time
names = sys.argv[1:]
if "hangs" in names: time.sleep(60)
if "skips" in names: print("[  SKIPPED ] skips (0 ms)")
sys.exit("faults" in names or {"clashes", "passes"} <= set(names))
"""


def verdicts(names, seconds=30):
    runner = check.Runner(dict(os.environ), time.monotonic() + seconds)
    outcomes = check.outcomes_of(runner, names, lambda some: [sys.executable, "-c", PROGRAM, *some])
    return {outcome.name: outcome.verdict for outcome in outcomes}


def test_a_fault_is_blamed_on_its_own_test_alone():
    expected = {"faults": "FAILED", "passes": "passed", "skips": "skipped"}
    assert verdicts(list(expected)) == expected


def test_a_failure_that_needs_two_tests_is_not_lost():
    assert verdicts(["clashes", "passes"])["clashes, passes together"] == "FAILED"


def test_a_hang_is_stopped_and_nothing_passes_unrun():
    assert verdicts(["hangs"], seconds=0.3) == {"hangs": "FAILED"}
    assert verdicts(["passes"], seconds=0) == {"passes": "NOT RUN"}


def test_names_are_read_from_both_kinds_of_listing():
    listing = "Running main() from x.cc\nA.\n  b\nSeeds/C.  # TypeParam = int\n  d/0  # 7\n"
    assert check.gtest_names(listing) == ["A.b", "Seeds/C.d/0"]
    listing = "tests/x.py::test_a[1]\ntests/x.py::test_a[2]\ntests/x.py::test_b\n\n3 tests\n"
    assert check.pytest_names(listing) == ["tests/x.py::test_a", "tests/x.py::test_b"]
