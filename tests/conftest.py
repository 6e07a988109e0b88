"""Fixtures for the tests that run built programs."""

import os
from pathlib import Path

import pytest

from tests.cli.command import BUILD_DIR, Command


@pytest.fixture(autouse=True)
def kernel_cache(monkeypatch: pytest.MonkeyPatch) -> None:
    """Keeps the tests out of the user's cache."""
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", os.fspath(BUILD_DIR / "kernel-cache"))


@pytest.fixture(autouse=True)
def cards(monkeypatch: pytest.MonkeyPatch, request: pytest.FixtureRequest) -> None:
    """CROSSWARP_DEVICE chooses the device. Without it, programs that tests start see no card."""
    if os.environ.get("CROSSWARP_DEVICE", "cpu") == "cpu":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    elif marker := request.node.get_closest_marker("cpu_only"):
        pytest.skip(*marker.args)


@pytest.fixture
def crosswarp(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Command:
    """The command, with an empty folder as the working directory."""
    monkeypatch.chdir(tmp_path)
    return Command()
