"""A contender's process. The patch, if any, comes from `python -m crosswarp.mlx`."""

from collections.abc import Sequence
from importlib.metadata import version

import mlx.core as mx

from bench.harness.python_worker import sample, serve
from bench.workloads.mlx_lm.cases import CASES, Call

# Of the largest value. In bfloat16 a fallback rounds at every step, and a kernel once.
TOLERANCES = {mx.float32: 2e-3, mx.bfloat16: 3e-2}


def check_against_fallback(call: Call) -> None:
    results = call()
    with mx.stream(mx.cpu):
        references = call()
    check(results, references)


def check(results: Sequence[mx.array], references: Sequence[mx.array]) -> None:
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
        return sample(lambda: mx.eval(self.call()), seconds, batch)


if __name__ == "__main__":
    serve(Worker())
