"""Fixtures for the tests that run built programs."""

import os
import sys
from pathlib import Path

import pytest

from tests.cli.command import BUILD_DIR, Command
from tests.linux_only import reason_to_skip


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if sys.platform != "linux" and (reason := reason_to_skip(item.nodeid)):
            item.add_marker(pytest.mark.skip(reason))


@pytest.fixture(autouse=True)
def kernel_cache(monkeypatch: pytest.MonkeyPatch) -> None:
    """Keeps the tests out of the user's cache."""
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", os.fspath(BUILD_DIR / "kernel-cache"))


@pytest.fixture(autouse=True)
def cards(monkeypatch: pytest.MonkeyPatch, request: pytest.FixtureRequest) -> None:
    """CROSSWARP_DEVICE chooses the device. Without it, programs that tests start see no GPU."""
    if os.environ.get("CROSSWARP_DEVICE", "cpu") == "cpu":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
        monkeypatch.setenv("CROSSWARP_METAL", "0")
    elif marker := request.node.get_closest_marker("cpu_only"):
        pytest.skip(*marker.args)


@pytest.fixture
def crosswarp(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Command:
    """The command, with an empty folder as the working directory."""
    monkeypatch.chdir(tmp_path)
    return Command()
