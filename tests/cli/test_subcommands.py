"""info, compile, devices, cache, and the command's help."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.cli.command import Command


def test_info_lists_every_kernel_with_its_parameters(crosswarp: Command) -> None:
    text = crosswarp.output("info KERNELS")
    names = {"axpy", "shift", "evaluate", "first_word", "sizes", "reverse", "poke"}
    assert set(re.findall(r"^kernel (\w+)$", text, re.MULTILINE)) == names
    assert "    points  device float3* (written)\n    by      constant float3&\n" in text


def test_info_as_json(crosswarp: Command) -> None:
    (kernel,) = json.loads(crosswarp.output("info KERNELS --kernel shift --json"))
    assert (kernel["name"], kernel["max_group_size"], kernel["shared_bytes"]) == ("shift", 1024, 0)
    assert kernel["parameters"][0] == {
        "name": "points",
        "type": "device float3*",
        "kind": "array",
        "dtype": "float32",
        "components": 3,
        "element_bytes": 16,
        "written": True,
    }


def test_info_goes_on_past_a_kernel_that_cannot_run(crosswarp: Command) -> None:
    Path("mixed.metal").write_text(
        "int spin(int n) { return n < 2 ? n : spin(n - 1) + spin(n - 2); }\n"
        "kernel void recursive(device int* x) { x[0] = spin(x[1]); }\n"
        "kernel void plain(device int* x) { x[0] = 1; }\n"
    )
    result = crosswarp.run("info mixed.metal", status=1)
    assert "kernel plain" in result.stdout
    assert "mixed.metal:" in result.stderr


def test_compile_emits_llvm_to_a_file(crosswarp: Command) -> None:
    assert crosswarp.output("compile INVERSE_SQRT --target cpu --emit llvm -o 'a b.ll'") == ""
    assert re.search(r"^define .*x float>", Path("a b.ll").read_text(), re.MULTILINE | re.DOTALL)


def test_compile_emits_assembly(crosswarp: Command) -> None:
    assert re.search(
        r"^\s+(v?sqrtps|fsqrt)\s", crosswarp.output("compile INVERSE_SQRT --emit asm"), re.MULTILINE
    )


def test_compile_labels_each_of_several_kernels(crosswarp: Command) -> None:
    Path("two.metal").write_text(
        "".join(f"kernel void {name}(device int* x) {{}}" for name in "ab")
    )
    code = crosswarp.output("compile two.metal --emit llvm --group-size 8,4")
    assert re.findall(r"^; kernel (\w+)$", code, re.MULTILINE) == ["a", "b"]


def test_math_mode_changes_the_code(crosswarp: Command) -> None:
    line = "compile INVERSE_SQRT --emit llvm --math-mode"
    assert crosswarp.output(f"{line} safe") != crosswarp.output(f"{line} fast")


def test_devices_show_the_workers_asked_for(crosswarp: Command) -> None:
    environment = {**os.environ, "CROSSWARP_THREADS": "3"}
    cpu = json.loads(crosswarp.output("devices --json", env=environment))[-1]
    assert (cpu["name"], cpu["compute_units"], cpu["warp_size"]) == ("cpu", 3, 32)
    assert f"cpu: {cpu['model']}\n  compute units: 3\n" in crosswarp.output(
        "devices", env=environment
    )


def test_cache_fills_and_clears(crosswarp: Command, monkeypatch: pytest.MonkeyPatch) -> None:
    folder = Path("my cache").resolve()
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", str(folder))
    assert f"folder: {folder}\nentries: 0\n" in crosswarp.output("cache info")
    crosswarp.output("run INVERSE_SQRT scale=1 n=1 --total-threads 1")
    assert "entries: 0\n" not in crosswarp.output("cache info")
    assert crosswarp.output("cache clear").startswith("cleared ")
    assert "entries: 0\n" in crosswarp.output("cache info")


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("--version", r"^crosswarp \d+\.\d+\.\d+\n$"),
        ("--help", r"run .*info .*compile .*devices .*cache .*Exit status"),
        ("run --help", r"--total-threads X\[,Y\[,Z\]\].*iota:N"),
        ("compile -h", r"--emit"),
        ("cache --help", r"clear"),
    ],
)
def test_help_and_version(crosswarp: Command, line: str, pattern: str) -> None:
    assert re.search(pattern, crosswarp.output(line), re.DOTALL)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", "expected a subcommand"),
        ("rnu", "'rnu' is not a subcommand; expected one of run, "),
        ("cache", "'cache info' or 'cache clear'"),
        ("cache purge", "purge"),
        ("cache info clear", "clear"),
        ("info INVERSE_SQRT --device cuda:99", "cuda:99"),
        ("info empty.metal", "has no kernel"),
        ("compile INVERSE_SQRT --target sm_70 -o out", "no target 'sm_70'; expected cpu, or"),
        ("compile INVERSE_SQRT --target gpu --emit asm -o out", "no target 'gpu'"),
        ("compile INVERSE_SQRT --target cpu,sm_90 --emit asm -o out", "takes one --target"),
        ("compile INVERSE_SQRT --group-size 64,64 -o out", "at most 1024 threads"),
        ("compile INVERSE_SQRT --kernel other -o out", "has no kernel 'other'"),
        ("compile INVERSE_SQRT", "give -o OUT"),
        ("compile INVERSE_SQRT --emit ptx -o out", "needs a target such as"),
        ("compile INVERSE_SQRT --emit text -o out", "expected bundle, ptx, llvm or asm"),
    ],
)
def test_wrong_or_unsupported_call_is_refused(crosswarp: Command, line: str, expected: str) -> None:
    Path("empty.metal").touch()
    assert expected in crosswarp.error(line)
    assert not Path("out").exists()
