"""Runs Crosswarp's conformance tests and its NVIDIA benchmark on this machine's first card."""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

PACK = Path(__file__).resolve().parent
BUILD = PACK / "build"
PYTHON_FOLDERS = ["tests/python", "tests/ops"]
CPU_ONLY_FILES = [
    "test_bundles.py",
    "test_dask.py",
    "test_dask_cluster.py",
    "test_processes.py",
    "test_torch.py",
]
BENCH_TABLES = "nvidia,nvidia_children,nvidia_scatter,nvidia_streaming"
TESTS_SHARE_OF_TIME = 0.55
SECONDS_FOR_ONE_RUN = 120
TESTS_IN_ONE_RUN = 4


@dataclass
class Outcome:
    name: str
    verdict: str  # passed, skipped, FAILED or NOT RUN
    output: str = ""


@dataclass
class Runner:
    environment: dict[str, str]
    deadline: float

    def run(self, *command: object, seconds: float = SECONDS_FOR_ONE_RUN) -> tuple[int | None, str]:
        """The status, which is None if no time was left to start, and all the output."""
        seconds = min(seconds, self.deadline - time.monotonic())
        if seconds <= 0:
            return None, "no time was left"
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=PACK,
                env=self.environment,
                stdout=log,
                stderr=log,
                process_group=0,
            )
            try:
                status, note = process.wait(seconds), ""
            except subprocess.TimeoutExpired:
                status, note = 1, f"\nstopped after {seconds:.0f} s\n"
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            log.seek(0)
            return status, log.read() + note


def outcomes_of(
    runner: Runner, names: list[str], command_for: Callable[[list[str]], list[object]]
) -> list[Outcome]:
    """A fault spoils a process's card, so after any failure each test gets a process to itself."""
    status, output = runner.run(*command_for(names))
    if status is None:
        return [Outcome(name, "NOT RUN", output) for name in names]
    if status == 0:
        return [
            Outcome(name, "skipped" if was_skipped(name, output) else "passed") for name in names
        ]
    if len(names) == 1:
        return [Outcome(names[0], "FAILED", output)]
    alone = [outcome for name in names for outcome in outcomes_of(runner, [name], command_for)]
    if any(outcome.verdict == "FAILED" for outcome in alone):
        return alone
    return [*alone, Outcome(f"{', '.join(names)} together", "FAILED", output)]


def was_skipped(name: str, output: str) -> bool:
    name = re.escape(name)
    if re.search(rf"\[  SKIPPED \] {name}\b", output):
        return True
    verdicts = set(re.findall(rf"^{name}(?:\[.*\])? (PASSED|SKIPPED)", output, re.MULTILINE))
    return verdicts == {"SKIPPED"}


def gtest_names(listing: str) -> list[str]:
    names, suite = [], ""
    for line in listing.splitlines():
        word = line.partition("#")[0].strip()
        if word.endswith(".") and not line.startswith(" "):
            suite = word
        elif line.startswith("  ") and suite:
            names.append(suite + word)
    return names


def pytest_names(listing: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"^tests/\S+::\w+", listing, re.MULTILINE)))


def gtest_command(program: Path, names: list[str]) -> list[object]:
    return [program, f"--gtest_filter={':'.join(names)}"]


def pytest_command(names: list[str]) -> list[object]:
    return [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *names]


def run_tests(runner: Runner, pattern: str, jobs: int) -> list[Outcome]:
    python_files = [f for name in PYTHON_FOLDERS for f in sorted(PACK.glob(f"{name}/test_*.py"))]
    programs = [
        BUILD / "tests" / name for name in (BUILD / "tests/conformance.txt").read_text().split()
    ]
    files = [f for f in python_files if f.name not in CPU_ONLY_FILES]
    suites = [
        ([program, "--gtest_list_tests"], gtest_names, partial(gtest_command, program))
        for program in programs
    ]
    suites += [
        ([*pytest_command([str(file)]), "--collect-only", "-qq"], pytest_names, pytest_command)
        for file in files
    ]
    outcomes, runs = [], []
    with ThreadPoolExecutor(jobs) as pool:
        listings = list(pool.map(lambda suite: runner.run(*suite[0]), suites))
        for (command, parse, command_for), (status, listing) in zip(suites, listings, strict=True):
            if status != 0 or not parse(listing):
                outcomes.append(Outcome(" ".join(map(str, command)), "FAILED", listing))
            names = [name for name in parse(listing) if re.search(pattern, name)]
            # Neighbours tend to be slow together, so each run takes from all over the list.
            count = -(-len(names) // TESTS_IN_ONE_RUN)
            runs += [
                pool.submit(outcomes_of, runner, names[i::count], command_for) for i in range(count)
            ]
        return outcomes + [outcome for run in runs for outcome in run.result()]


def environment_for(options: argparse.Namespace, scratch: str) -> dict[str, str]:
    def joined(variable: str, *folders: Path) -> str:
        return ":".join(filter(None, [*map(str, folders), os.environ.get(variable)]))

    stand_in = [BUILD / "tests/stand-in"] if options.stand_in else []
    environment = os.environ | {
        "LD_LIBRARY_PATH": joined("LD_LIBRARY_PATH", BUILD / "lib", *stand_in),
        "PYTHONPATH": joined("PYTHONPATH", BUILD / "python"),
        "PATH": f"{os.environ.get('PATH', os.defpath)}:/usr/local/cuda/bin",
        "CROSSWARP_CACHE_DIR": f"{scratch}/cache",
        "CROSSWARP_DEVICE": "cuda",
        "CROSSWARP_SOURCE_DIR": str(PACK),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # The machine's own would load in every process.
        "CROSSWARP_BENCH_TINY": "1" if options.stand_in else "",
    }
    # The machine's own packages come first, as its PyTorch and CuPy were built for its NumPy.
    site = Path(scratch, "sitecustomize.py")
    site.write_text(f"import sys\nsys.path.append({str(PACK / 'packages')!r})\n")
    environment["PYTHONPATH"] += f":{scratch}"
    return environment


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tests", default="", metavar="REGEX", help="run only the tests whose names match")
    add("--rows", default=BENCH_TABLES, help="the benchmark's rows, with commas; empty for none")
    add("--seconds", type=float, default=460, help="the limit for it all (default: %(default)s)")
    add("--jobs", type=int, default=min(len(os.sched_getaffinity(0)), 16), help="tests at once")
    add(
        "--out",
        type=Path,
        default=Path(os.environ.get("OUT", "gpu-check-results")),
        help="a folder",
    )
    add("--stand-in", action="store_true", help="try this script on the stand-in driver: no GPU")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if sys.version_info[:2] != (3, 12):
        sys.exit(f"this pack is for Python 3.12, not {sys.version.split()[0]}")
    start, out = time.monotonic(), options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(
            environment_for(options, scratch), start + options.seconds * TESTS_SHARE_OF_TIME
        )
        probe = "import crosswarp as cw; cw.to_device([0], 'cuda'); print(cw.devices()[0].model)"
        status, card = runner.run(sys.executable, "-c", probe)
        if status != 0:
            sys.exit(f"{card}\nNo card can be used, so nothing was checked.")
        card = card.strip()
        print(f"Checking on: {card}", flush=True)
        outcomes = run_tests(runner, options.tests, options.jobs)
        if options.rows:
            runner.deadline = start + options.seconds
            bench = [sys.executable, "-m", "bench", options.rows, "--only", "ours", "--rounds", 3]
            status, tables = runner.run(
                *bench, "--json", out / "benchmark.json", seconds=options.seconds
            )
            (out / "benchmark.md").write_text(tables)
            print(tables)
            verdict = "passed" if status == 0 else "FAILED"
            outcomes.append(
                Outcome("the benchmark's results", verdict, "" if status == 0 else tables)
            )

    bad = [outcome for outcome in outcomes if outcome.verdict in ("FAILED", "NOT RUN")]
    (out / "tests.json").write_text(
        json.dumps({"card": card, "tests": list(map(vars, outcomes))}, indent=1)
    )
    (out / "failures.txt").write_text("".join(f"==== {o.name}\n{o.output}\n" for o in bad))
    for outcome in bad:
        print(f"{outcome.verdict}: {outcome.name}")
    verdicts = [outcome.verdict for outcome in outcomes]
    counts = ", ".join(
        f"{verdicts.count(verdict)} {verdict}" for verdict in dict.fromkeys(verdicts)
    )
    print(f"{card}: {counts}, in {time.monotonic() - start:.0f} s. The details are in {out}")
    return 1 if bad or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
