"""Talks to one contender's process; bench/workers/worker.cpp is the other end."""

import json
import os
import select
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np

from bench.harness.job import BenchError, Job, Output, Size

REPLY_TIMEOUT_SECONDS = 60


class Worker:
    """Is stopped after each `awake()`, so that its spinning threads cannot slow another's run."""

    def __init__(self, command: list[str], environment: Mapping[str, str], source_file: str | None):
        self._source_file = source_file
        # Should we be killed, the system ends a stopped process that has a group of its own.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **environment},
            process_group=0,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    @contextmanager
    def awake(self) -> Iterator[None]:
        self._process.send_signal(signal.SIGCONT)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGSTOP)
            if self._process.returncode is None:
                os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def describe(self) -> str:
        return str(self._ask("describe"))

    def load(self, arguments: list[dict[str, Any]]) -> None:
        self._ask("load", arguments=arguments)

    def prepare(self, job: Job) -> None:
        self._ask(
            "prepare",
            source=job.source(self._source_file) if self._source_file else "",
            is_cuda=self._source_file == "kernel.cu",
            kernel=job.kernel,
            total_threads=_three_axes(job.total_threads),
            groups=_three_axes(job.groups),
            group_size=_three_axes(job.group_size),
        )

    def prepare_case(self, name: str) -> None:
        """For a worker that makes and checks its own data."""
        self._ask("prepare_case", name=name)

    def sample(self, seconds: float = 0, batch: int = 1) -> list[float]:
        """Times `batch` runs, again and again until `seconds` have passed."""
        return list(self._ask("sample", seconds=seconds, batch=batch))

    def peak_memory(self) -> int:
        """The most bytes that have been resident."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024

    def check(self, job: Job, scratch: Path) -> None:
        file = scratch / "result"
        for index, argument in enumerate(job.arguments):
            if isinstance(argument, Output):
                self._ask("save", index=index, file=str(file))
                argument.check(np.fromfile(file, argument.dtype))

    def _ask(self, action: str, **fields: object) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        try:
            requests.write(json.dumps({"action": action, **fields}).encode() + b"\n")
            requests.flush()
        except BrokenPipeError:
            raise self._ended() from None
        if not select.select([replies], [], [], REPLY_TIMEOUT_SECONDS)[0]:
            self._process.kill()
            raise BenchError(f"no answer to '{action}' in {REPLY_TIMEOUT_SECONDS} s")
        line = replies.readline()
        if not line:
            raise self._ended()
        reply = json.loads(line)
        if "error" in reply:
            raise BenchError(reply["error"])
        return reply["result"]

    def _ended(self) -> BenchError:
        status = self._process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return BenchError(f"the worker ended: {cause}")


def _three_axes(size: Size | None) -> Size | None:
    return None if size is None else (*size, 1, 1)[:3]
