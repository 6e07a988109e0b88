"""Results as Markdown and as JSON."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from bench.harness import machine_code
from bench.harness.contenders import Contender
from bench.harness.rows import Result, Row, Timing
from bench.harness.targets import Verdict


def markdown(
    descriptions: Sequence[str], results: Sequence[Result], verdicts: Sequence[Verdict]
) -> str:
    sections = ["\n".join(f"- {line}" for line in descriptions)]
    sections.append("Times are the minimum, with the median in brackets. Ratios are of minimums.")
    for _, group in itertools.groupby(results, key=lambda result: result.row.table.name):
        sections.append(results_table(list(group)))
    if any(verdict.value for verdict in verdicts):
        sections.append(targets_table(verdicts))
    return "\n\n".join(map(aligned, sections))


def targets_table(verdicts: Sequence[Verdict]) -> str:
    lines = [_target_line(verdict) for verdict in verdicts]
    return markdown_table(["Target", "Measured", "First", "Then"], lines)


def machine_code_table(comparisons: Sequence[machine_code.Comparison]) -> str:
    def cell(code: machine_code.Code) -> str:
        return f"{code.instructions} / {code.registers} / {code.spilled_bytes}"

    lines = [[c.kernel, cell(c.nvcc), cell(c.cuda), cell(c.metal)] for c in comparisons]
    limit = machine_code.MAX_INSTRUCTION_RATIO
    languages = ("cuda", "metal")
    ratios = [factor(machine_code.instruction_ratio(comparisons, each)) for each in languages]
    spills = [", ".join(machine_code.new_spills(comparisons, each)) or "none" for each in languages]
    lines.append([f"Instructions over nvcc's, geometric mean (target ≤ {limit}×)", "", *ratios])
    lines.append(["Spills that nvcc lacks (target: none)", "", *spills])
    return markdown_table(
        [machine_code.TITLE, "nvcc -O3", "Crosswarp, CUDA", "Crosswarp, Metal"], lines
    )


def progress(result: Result) -> str:
    parts = [
        f"{c.title} {_figure(result, t.minimum)}" + (f" ({t.setting})" if t.setting else "")
        for c, t in result.timings.items()
    ]
    parts += [f"{contender.title} FAILED: {why}" for contender, why in result.failures.items()]
    return f"{result.row.name}: {'; '.join(parts) or 'no contender'}"


def as_json(
    descriptions: Sequence[str], results: Sequence[Result], verdicts: Sequence[Verdict]
) -> dict[str, Any]:
    return {
        "contenders": descriptions,
        "rows": [_result_json(result) for result in results],
        "targets": [_verdict_json(verdict) for verdict in verdicts],
    }


def duration(seconds: float) -> str:
    value, unit = (seconds * 1e6, "µs") if seconds < 1e-3 else (seconds * 1e3, "ms")
    return f"{_three_digits(value)} {unit}"


def _figure(result: Result, value: float) -> str:
    return f"{_three_digits(value / 2**20)} MiB" if result.row.table.is_memory else duration(value)


def _three_digits(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def factor(ratio: float | None) -> str:
    return "-" if ratio is None else f"{_three_digits(ratio)}×"


def markdown_table(header: list[str], lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines])


def aligned(section: str) -> str:
    """A table with its columns padded for a terminal. Other text stays as it is."""
    if not section.startswith("| "):
        return section
    lines = [line[2:-2].split(" | ") for line in section.splitlines()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines[1] = ["-" * width for width in widths]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def results_table(results: list[Result]) -> str:
    table = results[0].row.table
    header = [table.title, *(c.title for c in table.contenders), *(r.title for r in table.ratios)]
    lines = [
        [
            result.row.title,
            *(_time_cell(result, contender) for contender in table.contenders),
            *(factor(result.ratio(ratio)) for ratio in table.ratios),
        ]
        for result in results
    ]
    return markdown_table(header, lines)


def _time_cell(result: Result, contender: Contender) -> str:
    if timing := result.timings.get(contender):
        times = f"{_figure(result, timing.minimum)} ({_figure(result, timing.median)})"
        return f"{times}, {timing.setting}" if result.row.table.shows_settings else times
    if contender in result.failures:
        return "FAILED"
    return "missing" if contender in result.missing else "-"


def _target_line(verdict: Verdict) -> list[str]:
    target = verdict.target
    measured = factor(verdict.value)
    if 0 < verdict.measured_rows < verdict.total_rows:
        measured += f" ({verdict.measured_rows} of {verdict.total_rows} rows)"
    words = {True: "met", False: "missed", None: "not judged"}
    bound = "≤" if target.is_ceiling else "≥"
    goals = [
        f"{bound} {goal:g}×: {words[verdict.meets(goal)]}" for goal in (target.first, target.then)
    ]
    return [target.title, measured, *goals]


def _result_json(result: Result) -> dict[str, Any]:
    return {
        "name": result.row.name,
        "title": result.row.title,
        "table": result.row.table.name,
        "bytes" if result.row.table.is_memory else "seconds": {
            contender.name: {
                "minimum": timing.minimum,
                "median": timing.median,
                "samples": len(timing.samples),
                "setting": timing.setting,
            }
            for contender, timing in result.timings.items()
        },
        "ratios": {ratio.title: result.ratio(ratio) for ratio in result.row.table.ratios},
        "missing": {contender.name: why for contender, why in result.missing.items()},
        "failures": {contender.name: why for contender, why in result.failures.items()},
    }


def result_from_json(row: Row, saved: Mapping[str, Any]) -> Result:
    """Its samples are stand-ins with the saved minimum and median."""
    figures = saved.get("bytes" if row.table.is_memory else "seconds", {})
    timings = {
        contender: Timing([each["minimum"], each["median"], each["median"]], each["setting"])
        for contender in row.table.contenders
        if (each := figures.get(contender.name))
    }
    return Result(row, timings)


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    target = verdict.target
    return {
        "title": target.title,
        "value": verdict.value,
        "first": {"goal": target.first, "met": verdict.meets(target.first)},
        "then": {"goal": target.then, "met": verdict.meets(target.then)},
    }
