"""A kernel launch with its data, and what it must give."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Size = tuple[int, ...]


class BenchError(Exception):
    """A contender failed, or gave a wrong result."""


@dataclass
class Output:
    """An array that the kernel writes, and the reference that it is held to."""

    expected: Array
    dtype: type[np.generic]
    relative: float = 0
    absolute: float = 0
    share_may_differ: float = 0
    initial: float | None = None
    """What the kernel adds to. Left out, every bit is set, so an unwritten element shows."""
    padding: slice | None = None
    """Elements that hold no value, such as the fourth of each `float3`."""

    def before_launch(self) -> Array:
        if self.initial is not None:
            return np.full(self.expected.size, self.initial, self.dtype)
        nbytes = self.expected.size * np.dtype(self.dtype).itemsize
        return np.full(nbytes, 0xFF, np.uint8).view(self.dtype)

    def check(self, actual: Array) -> None:
        expected = self.expected.ravel()
        if self.relative or self.absolute:
            right = np.abs(actual - expected) <= self.absolute + self.relative * np.abs(expected)
        else:
            right = actual == expected
        if self.padding:
            right[self.padding] = True
        wrong = np.flatnonzero(~right)
        if wrong.size > self.share_may_differ * expected.size:
            first = wrong[0]
            raise BenchError(
                f"{wrong.size} of {expected.size} results are wrong; "
                f"element {first} is {actual[first]}, not {expected[first]}"
            )


Argument = Array | np.generic | Output


@dataclass
class Job:
    module_file: str
    """The workload's `__file__`. Its kernel.metal, kernel.cu and kernel.cl lie beside it."""
    kernel: str
    arguments: Sequence[Argument]
    total_threads: Size | None = None
    groups: Size | None = None
    group_size: Size | None = None
    """Given only where the kernel's design needs one."""
    pocl_group_sizes: Sequence[Size | None] = ()
    """The sizes to try on PoCL, where the kernel cannot take the usual ones."""
    is_contended: bool = False
    """Whether threads fight over cache lines, so that PoCL may do best on one core."""
    preamble: str = ""
    _written: list[dict[str, Any]] | None = field(default=None, init=False)

    def source(self, file_name: str) -> str:
        return self.preamble + Path(self.module_file).with_name(file_name).read_text()

    def write_arguments(self, folder: Path) -> list[dict[str, Any]]:
        """Puts the arguments in files, once, and describes them for `Worker.load`."""
        if self._written is None:
            self._written = [
                _write(argument, folder / f"argument-{index}")
                for index, argument in enumerate(self.arguments)
            ]
        return self._written


def _write(argument: Argument, file: Path) -> dict[str, Any]:
    array = argument.before_launch() if isinstance(argument, Output) else np.asarray(argument)
    array.tofile(file)
    return {
        "file": str(file),
        "dtype": array.dtype.name,
        "count": array.size,
        "bytes": array.nbytes,
        "is_number": array.ndim == 0,
    }


def sized(full: int, tiny: int) -> int:
    """The tiny size is for trying the NVIDIA rows on the stand-in driver."""
    return tiny if os.environ.get("CROSSWARP_BENCH_TINY") else full


def random_floats(shape: int | Size, low: float, high: float) -> Array:
    return low + (high - low) * np.random.default_rng(0).random(shape, np.float32)


def exactly_summable(count: int) -> Array:
    """Small whole floats, none of them 0. Up to 2²⁴ give the same sum in any order."""
    values = np.array([-2, -1, 1, 3], np.float32)
    return values[np.random.default_rng(0).integers(values.size, size=count, dtype=np.uint8)]
