"""Puts a whole run's figures into the docs, between `<!-- bench: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from bench.harness import chart, machine_code, report
from bench.harness.contenders import OURS
from bench.harness.job import BenchError
from bench.harness.kernel_rows import (
    CUDA_OVER_METAL,
    KERNELS,
    SPEED_OVER_POCL,
    STYLED,
    TIME_OVER_HAND,
)
from bench.harness.rows import Ratio, Result, Row, Table
from bench.harness.targets import judge
from bench.workloads import all_rows, nvidia
from bench.workloads.mlx_lm import BESIDE_HAND, MLX_OVER_HAND, SPEED_OVER_MLX

PAGES = ["README.md", "docs/performance.md"]
CHART = "docs/performance.svg"
BLOCK = re.compile(r"(<!-- bench: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
CHART_WORDS = "Each kernel's time over hand-written C++, for Crosswarp and for PoCL"


def published_rows() -> list[Row]:
    return [row for row in all_rows() if row not in nvidia.ROWS]


def update_docs(root: Path, run: Mapping[str, Any]) -> None:
    """`run` is what --json writes. Nothing changes unless every contender ran every row."""
    results = _whole_results(run)
    blocks = _blocks(results, run)

    def filled(match: re.Match[str]) -> str:
        # Without NVIDIA's toolkit the counts of instructions, which need no timing, are kept.
        if match[2] == machine_code.NAME and match[2] not in blocks:
            return match[0]
        return f"{match[1]}{blocks[match[2]]}\n{match[3]}"

    files = {page: BLOCK.sub(filled, (root / page).read_text()) for page in PAGES}
    files[CHART] = chart.time_over_hand(_of(results, KERNELS) + _of(results, STYLED))
    for name, text in files.items():
        (root / name).write_text(text)


def _whole_results(run: Mapping[str, Any]) -> list[Result]:
    saved = {each["name"]: each for each in run["rows"]}
    results = [report.result_from_json(row, saved.get(row.name, {})) for row in published_rows()]
    gaps = [
        f"{contender.title} on {result.row.name}"
        for result in results
        for contender in result.row.table.contenders
        if contender not in result.timings and contender not in result.row.without
    ]
    if gaps:
        more = f" and {len(gaps) - 3} more" if len(gaps) > 3 else ""
        raise BenchError(f"the docs need a whole run; this one lacks {', '.join(gaps[:3])}{more}")
    return results


def _of(results: Sequence[Result], table: Table) -> list[Result]:
    return [result for result in results if result.row.table.name == table.name]


def _blocks(results: list[Result], run: Mapping[str, Any]) -> dict[str, str]:
    blocks = {
        result.row.table.name: report.results_table(_of(results, result.row.table))
        for result in results
    }
    blocks["targets"] = report.targets_table(judge(all_rows(), results))
    blocks["contenders"] = "\n".join(f"- {line}" for line in run["contenders"])
    blocks["chart"] = f"![{CHART_WORDS}]({Path(CHART).name})"
    blocks["headline"] = _headline(results)
    if codes := [machine_code.Comparison.from_json(each) for each in run[machine_code.NAME]]:
        blocks[machine_code.NAME] = report.machine_code_table(codes)
    return blocks


def _headline(results: list[Result]) -> str:
    def ratios(table: Table, ratio: Ratio) -> list[float]:
        return [value for result in _of(results, table) if (value := result.ratio(ratio))]

    def spread(table: Table, ratio: Ratio) -> str:
        values = ratios(table, ratio)
        least, mean, most = map(report.factor, (min(values), geometric_mean(values), max(values)))
        return f"**{mean}** ({least} to {most})"

    def time_of(name: str) -> str:
        (result,) = (result for result in results if result.row.name == name)
        return report.duration(result.timings[OURS].minimum)

    lines = [
        [f"{len(_of(results, table))} {title}", peer, spread(table, speed), spread(table, time)]
        for table, title, peer, speed, time in [
            (KERNELS, "classic kernels", "PoCL", SPEED_OVER_POCL, TIME_OVER_HAND),
            (STYLED, "library-style kernels", "PoCL", SPEED_OVER_POCL, TIME_OVER_HAND),
            (BESIDE_HAND, "of mlx-lm's own", "MLX alone", SPEED_OVER_MLX, MLX_OVER_HAND),
        ]
    ]
    header = ["Geometric mean (range)", "Peer", "Speed over the peer", TIME_OVER_HAND.title]
    twins = report.factor(max(ratios(KERNELS, CUDA_OVER_METAL)))
    return (
        f"{report.markdown_table(header, lines)}\n\n![{CHART_WORDS}]({CHART})\n\n"
        f"The classic kernels' CUDA twins take at most {twins} as long. A new small kernel takes "
        f"{time_of('new_kernel')} from source\nto result, and an empty launch "
        f"{time_of('empty_launch')}."
    )
