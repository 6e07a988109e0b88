"""Builds the runtime and conformance programs for AArch64, and runs them under qemu-user.

    python -m tests.other_cpus.emulate_aarch64 [PROGRAM...] [--gtest_filter=...]

It needs a build by Clang, and Debian's qemu-user, libc6-dev-arm64-cross,
libstdc++-12-dev-arm64-cross and googletest.
"""

import json
import os
import re
import subprocess
import sys

from tests.cli.command import BUILD_DIR, build_setting

PROGRAMS = ["cpu", "kernel_lib", "metal", "cuda", "cuda_lib"]
NEEDS_A_LISTING = "CodeShape.*:Refusal.ABuiltIn*:MathModes.ReachTheCode*"
FOLDER = BUILD_DIR / "aarch64"
GOOGLETEST = "/usr/src/googletest"
CROSS = "--target=aarch64-linux-gnu"
OUTPUT = re.compile(r" -o (\S*CMakeFiles/(\w+)\.dir/\S+)")


class Plan:
    """A Ninja file, made from the native build's compile commands."""

    def __init__(self):
        self.lines = ["rule run", "  command = $line", "  depfile = $out.d"]
        self.objects = {}
        self.compiler = f"{build_setting('CMAKE_CXX_COMPILER')} {CROSS}"

    def add(self, output, line, inputs=()):
        self.lines += [f"build {output}: run {' '.join(inputs)}", f"  line = {line}"]
        return output

    def compile(self, command):
        command = command.replace("/x86_64.cpp", "/aarch64.cpp")
        if not (output := OUTPUT.search(command)):
            return
        name, target = f"{FOLDER}/{output[1]}", output[2]
        line = re.sub(rf"{re.escape(str(BUILD_DIR))}(/\S+\.pch)", rf"{FOLDER}\1", command)
        line = line.replace(output[0], f" -o {name}")
        headers = re.findall(r"-include-pch -Xclang (\S+)", line)
        self.add(name, f"{line} {CROSS} -O0 -MD -MF {name}.d", headers)
        if name.endswith(".o") and "/__/" not in name:  # Leaves out array operations and images.
            self.objects.setdefault(target, []).append(name)

    def compile_googletest(self):
        includes = " ".join(f"-I{GOOGLETEST}/{part}" for part in ("googletest", "googlemock"))
        for file in (
            "googletest/src/gtest-all",
            "googlemock/src/gmock-all",
            "googletest/src/gtest_main",
        ):
            name = f"{FOLDER}/{file}.o"
            self.add(name, f"{self.compiler} {includes} -c {GOOGLETEST}/{file}.cc -o {name}")
            self.objects.setdefault("googletest", []).append(name)

    def link(self, name, targets, options, more=()):
        inputs = [each for target in [*targets, "crosswarp_fmt"] for each in self.objects[target]]
        inputs += more
        line = f"{self.compiler} -fuse-ld=lld {' '.join(inputs)} {options} -o {FOLDER}/{name}"
        return self.add(f"{FOLDER}/{name}", line, inputs)


def build(programs):
    subprocess.run(["ninja", "-C", BUILD_DIR, "compile_once"], check=True)
    plan = Plan()
    for entry in json.loads((BUILD_DIR / "compile_commands.json").read_text()):
        plan.compile(entry["command"])
    plan.compile_googletest()
    runtime = plan.link("libcrosswarp.so", ["crosswarp", "crosswarp_print_format"], "-shared")
    records = [
        o for o in plan.objects["crosswarp"] if re.search("source_records|container|digest", o)
    ]
    targets = ["remote_compiler", "crosswarp_exported_build_id"]
    wanted = [plan.link("libcrosswarp-compiler.so", targets, "-shared", records)]
    for program in programs:
        targets = [f"{program}_test", "crosswarp_conformance", "googletest"]
        wanted.append(plan.link(program, targets, "", [runtime]))
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "build.ninja").write_text("\n".join(plan.lines) + "\n")
    subprocess.run(["ninja", "-C", FOLDER, *wanted], check=True)


def passes(program, options):
    variables = {
        "CROSSWARP_CACHE_DIR": str(FOLDER / "kernel-cache"),
        "CROSSWARP_TEST_COMPILER": str(BUILD_DIR / "tests/other-cpus/compile_once"),
        "CROSSWARP_TEST_CPU": "aarch64",
    }
    emulator = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"]
    options = ["--gtest_brief=1", f"--gtest_filter=-{NEEDS_A_LISTING}", *options]
    run = subprocess.run([*emulator, FOLDER / program, *options], env=os.environ | variables)
    return run.returncode == 0


if __name__ == "__main__":
    options = [word for word in sys.argv[1:] if word.startswith("-")]
    programs = [word for word in sys.argv[1:] if word not in options] or PROGRAMS
    build(programs)
    failed = [program for program in programs if not passes(program, options)]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
