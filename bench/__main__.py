"""Times Crosswarp beside its peers, and prints the tables as Markdown."""

import argparse
import dataclasses
import json
import os
import sys
import tempfile
from pathlib import Path

from bench.harness import machine_code, publish, report
from bench.harness.contenders import FAMILIES, ROOT, Session
from bench.harness.job import BenchError
from bench.harness.rows import measure, select_rows
from bench.harness.targets import judge
from bench.workloads import all_rows, nvidia

FAMILY_NAMES = [contender.name for contender in FAMILIES]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("filter", nargs="?", default="", help="names of rows or tables, or parts, with commas")
    add("--json", type=Path, metavar="FILE", help="also write the results to this file")
    add(
        "--update-docs",
        type=Path,
        metavar="FILE",
        help="run nothing, and put the figures of a whole run's --json file into the docs",
    )
    add("--only", default=",".join(FAMILY_NAMES), help="the contenders (default: %(default)s)")
    add("--rounds", type=int, default=7, help="turns for each contender (default: %(default)s)")
    add("--list", action="store_true", help="name the rows, and run nothing")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="CMake's build folder")
    add("--pocl", type=Path, default=ROOT / ".deps/pocl", metavar="DIR", help="where PoCL is")
    add("--torch", type=Path, default=Session.torch, metavar="DIR", help="where PyTorch is")
    options = parser.parse_args()
    options.only = options.only.split(",")
    for name in options.only:
        if name not in FAMILY_NAMES:
            parser.error(f"--only takes {', '.join(FAMILY_NAMES)}, not '{name}'")
    if options.rounds < 1:
        parser.error(f"--rounds must be 1 or more, not {options.rounds}")
    if options.json and (options.json.is_dir() or not os.access(options.json.parent, os.W_OK)):
        parser.error(f"--json needs a file in a folder that can be written, not '{options.json}'")
    words = options.filter.split(",")
    options.machine_code = machine_code.NAME in words or not options.filter
    words = [word for word in words if word != machine_code.NAME]
    try:
        options.rows = select_rows(all_rows(), ",".join(words)) if words else []
    except ValueError as error:
        parser.error(str(error))
    return options


def update_docs(results: Path) -> int:
    try:
        publish.update_docs(ROOT, json.loads(results.read_text()))
    except (BenchError, OSError) as error:
        print(f"./dev bench: {error}", file=sys.stderr)
        return 1
    except (ValueError, KeyError, TypeError):
        print(f"./dev bench: '{results}' is not a file that --json wrote", file=sys.stderr)
        return 1
    print(f"Rewrote {', '.join([*publish.PAGES, publish.CHART])}")
    return 0


def main() -> int:
    options = parse_options()
    if options.update_docs:
        return update_docs(options.update_docs)
    if options.list:
        for row in options.rows:
            print(f"{row.name:20}{row.table.name:11}{row.title}")
        if options.machine_code:
            print(f"{machine_code.NAME:31}{machine_code.TITLE}")
        return 0
    with tempfile.TemporaryDirectory(prefix="crosswarp-bench-") as scratch:
        build, pocl, torch = (p.resolve() for p in (options.build, options.pocl, options.torch))
        session = Session(build, pocl, Path(scratch), options.only, torch)
        on_card = [row in nvidia.ROWS for row in options.rows]
        families = [] if all(on_card) else FAMILIES
        descriptions = [session.describe(c) for c in families if c.name in options.only]
        descriptions += [nvidia.describe()] if any(on_card) else []
        results = []
        for row in options.rows:
            results.append(measure(row, session, options.rounds))
            print(report.progress(results[-1]), file=sys.stderr)
        codes = []
        if options.machine_code and (reason := machine_code.why_missing()):
            descriptions.append(f"nvcc is missing: {reason}")
        elif options.machine_code:
            codes = machine_code.compare(build / "bin/crosswarp", Path(scratch))
    verdicts = judge(all_rows(), results)
    print(f"\n{report.markdown(descriptions, results, verdicts)}")
    if codes:
        print(f"\n{report.aligned(report.machine_code_table(codes))}")
    if options.json:
        everything = report.as_json(descriptions, results, verdicts)
        everything[machine_code.NAME] = [dataclasses.asdict(each) for each in codes]
        options.json.write_text(json.dumps(everything, indent=2) + "\n")
    return 1 if any(result.failures for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
