"""A contender's process. The patch, if any, comes from `python -m crosswarp.mlx`."""

import json
import sys
import time
from importlib.metadata import version
from typing import Any

import mlx.core as mx

from bench.workloads.mlx_lm.cases import CASES, Call

# Of the largest value. In bfloat16 a fallback rounds at every step, and a kernel once.
TOLERANCES = {mx.float32: 2e-3, mx.bfloat16: 3e-2}


def check_against_fallback(call: Call) -> None:
    results = call()
    with mx.stream(mx.cpu):
        references = call()
    for result, reference in zip(results, references, strict=True):
        error = mx.abs(result.flatten() - reference.flatten()).max() / mx.abs(reference).max()
        if not error <= TOLERANCES[result.dtype]:
            raise ValueError(f"a result is off by {error.item()} of the fallback's largest")


class Worker:
    def describe(self) -> str:
        return f"MLX {version('mlx')} on the CPU, with mlx-lm {version('mlx-lm')}"

    def prepare_case(self, name: str) -> None:
        mx.random.seed(0)
        self.call = CASES[name]()
        check_against_fallback(self.call)

    def sample(self, seconds: float, batch: int) -> list[float]:
        times: list[float] = []
        end = time.perf_counter() + seconds
        while not times or time.perf_counter() < end:
            start = time.perf_counter()
            for _ in range(batch):
                mx.eval(self.call())
            times.append((time.perf_counter() - start) / batch)
        return times


def serve(worker: Worker) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        reply: dict[str, Any]
        try:
            reply = {"result": getattr(worker, request.pop("action"))(**request)}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve(Worker())
