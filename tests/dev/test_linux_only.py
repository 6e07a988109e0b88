"""The list of tests that macOS skips follows the tests."""

import pytest

from tests.cli.command import ROOT
from tests.linux_only import LINUX_ONLY, reason_to_skip


@pytest.mark.parametrize("pattern", [start for starts in LINUX_ONLY.values() for start in starts])
def test_each_entry_names_something(pattern):
    path, _, function = pattern.partition("::")
    assert (ROOT / "tests" / path).exists()
    assert not function or f"def {function}(" in (ROOT / "tests" / path).read_text()


def test_only_what_is_listed_is_skipped():
    assert "benchmark" in reason_to_skip("tests/bench/test_harness.py::test_a[1]")
    assert reason_to_skip("tests/ops/test_map.py::test_a") is None
