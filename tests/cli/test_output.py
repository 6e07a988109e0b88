"""Writing files and standard output: all or nothing, and never silently."""

import io
import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.cli.command import PLACES, TIMEOUT, Command, keep, words

KEEP = f"{keep('float')} x=1,2"
FAULTING = "run KERNELS --kernel poke x=0 index=100000 --total-threads 1"


@pytest.mark.parametrize(
    ("saves", "expected"),
    [
        ("x=nowhere/x.npy", "cannot write 'nowhere/x.npy': No such file"),
        ("x=.", "Is a directory"),
        ("x=", "is empty"),
        ("x.npy", "expected --save NAME=FILE.npy"),
        ("z=z.npy", "no parameter 'z'"),
        ("x=a.npy --save index=./a.npy", "twice"),
        ("x=- --print x", "cannot share standard output"),
    ],
)
def test_destination_is_checked_before_the_run(
    crosswarp: Command, saves: str, expected: str
) -> None:
    assert expected in crosswarp.error(f"{FAULTING} --save {saves}")
    assert os.listdir() == []


def test_source_file_is_never_overwritten(crosswarp: Command) -> None:
    shutil.copy(PLACES["INVERSE_SQRT"], "k.metal")
    assert "is the source file" in crosswarp.error("compile k.metal --emit asm -o ./k.metal")
    assert Path("k.metal").read_text() == PLACES["INVERSE_SQRT"].read_text()


def test_replacing_a_file_keeps_its_links_and_mode(crosswarp: Command) -> None:
    Path("real.npy").touch(0o600)
    Path("link.npy").symlink_to("real.npy")
    crosswarp.output(f"{KEEP} --save x=link.npy")
    assert np.load("real.npy").tolist() == [1, 2]
    assert Path("link.npy").is_symlink()
    assert Path("real.npy").stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir()) == ["link.npy", "real.npy"]


def test_failed_write_leaves_every_old_file(crosswarp: Command) -> None:
    for name in ("a.npy", "y.npy"):
        Path(name).write_text("old")
    message = crosswarp.error(
        "run KERNELS --kernel axpy x=1 y=zeros:4e6 a=1 --total-threads 1"
        " --save a=a.npy --save y=y.npy",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20)),
    )
    assert "cannot write 'y.npy': File too large" in message
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "a.npy": "old",
        "y.npy": "old",
    }


@pytest.mark.parametrize(
    "line", [f"{KEEP} --print x", f"{KEEP} --save x=-", "compile INVERSE_SQRT --emit asm", "--help"]
)
def test_full_standard_output_is_reported(crosswarp: Command, line: str) -> None:
    with open("/dev/full", "w") as full:
        assert "No space left on device" in crosswarp.error(line, status=1, stdout=full)


def test_named_pipe_is_written_and_not_replaced(crosswarp: Command) -> None:
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        crosswarp.output(f"{KEEP} --save x=pipe")
        assert np.load(io.BytesIO(reader.read())).tolist() == [1, 2]
    assert Path("pipe").is_fifo()


@pytest.mark.usefixtures("crosswarp")
def test_closed_pipe_ends_quietly_with_files_saved() -> None:
    line = f"{keep('int')} x=iota:1e6 --print x --save x=x.npy"
    with subprocess.Popen(words(line), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout
        assert process.stderr
        assert process.stdout.read(8) == b"x = 0, 1"
        process.stdout.close()
        assert process.wait(TIMEOUT) == 0
        assert process.stderr.read() == b""
    assert np.load("x.npy")[-1] == 999_999
