"""The size of each kernel's NVIDIA machine code, beside nvcc's. It needs no card."""

import re
import shutil
import struct
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any, Self

from bench.harness import catalogue
from bench.harness.job import BenchError

NAME = "machine_code"
TARGET = "sm_90"
TITLE = f"Instructions / registers / spilled bytes for {TARGET}"
MAX_INSTRUCTION_RATIO = 1.15

_INSTRUCTION_BYTES = 16
_NOP = 0x918


@dataclass(frozen=True)
class Code:
    instructions: int
    registers: int
    spilled_bytes: int


@dataclass(frozen=True)
class Comparison:
    kernel: str
    nvcc: Code
    cuda: Code
    metal: Code

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(saved["kernel"], *(Code(**saved[each]) for each in ("nvcc", "cuda", "metal")))


def why_missing() -> str | None:
    absent = [tool for tool in ("nvcc", "ptxas") if not shutil.which(tool)]
    return f"{' and '.join(absent)} must be on the PATH" if absent else None


def compare(command: Path, scratch: Path) -> list[Comparison]:
    """Every contender's PTX goes through the same ptxas."""
    ptx = scratch / "kernel.ptx"
    comparisons = []
    for kernel in catalogue.WITH_CUDA_TWINS:
        source = kernel.file.with_suffix(".cu")
        _run("nvcc", "-O3", f"-arch={TARGET}", "-ptx", source, "-o", ptx)
        codes = [_assemble(ptx, kernel.name)]
        for file in (source, kernel.file):
            options = [*kernel.options(), "--target", TARGET]
            _run(command, "compile", file, *options, "--emit", "ptx", "-o", ptx)
            codes.append(_assemble(ptx, "cw_kernel"))
        comparisons.append(Comparison(kernel.name, *codes))
    return comparisons


def instruction_ratio(comparisons: Sequence[Comparison], language: str) -> float:
    return geometric_mean(
        getattr(each, language).instructions / each.nvcc.instructions for each in comparisons
    )


def new_spills(comparisons: Sequence[Comparison], language: str) -> list[str]:
    return [
        each.kernel
        for each in comparisons
        if getattr(each, language).spilled_bytes and not each.nvcc.spilled_bytes
    ]


def _run(*command: str | Path) -> str:
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise BenchError(f"{command[0]} failed: {run.stderr.strip()}")
    return run.stdout + run.stderr


def _assemble(ptx: Path, entry: str) -> Code:
    cubin = ptx.with_suffix(".cubin")
    log = _run("ptxas", "-v", f"-arch={TARGET}", "--entry", entry, ptx, "-o", cubin)
    figures = re.search(r"(\d+) bytes spill stores.*?Used (\d+) registers", log, re.DOTALL)
    if not figures:
        raise BenchError(f"ptxas gave no figures: {log.strip()}")
    text = _section(cubin.read_bytes(), f".text.{entry}")
    opcodes = [word & 0xFFF for (word,) in struct.iter_unpack(f"<H{_INSTRUCTION_BYTES - 2}x", text)]
    while opcodes[-1] == _NOP:  # They pad the end.
        opcodes.pop()
    return Code(len(opcodes), int(figures[2]), int(figures[1]))


def _section(elf: bytes, name: str) -> bytes:
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count, names = struct.unpack_from("<HHH", elf, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", elf, table + index * size) for index in range(count)]
    for name_offset, start, length in sections:
        if elf.startswith(f"{name}\0".encode(), sections[names][1] + name_offset):
            return elf[start : start + length]
    raise BenchError(f"the machine code has no section {name}")
