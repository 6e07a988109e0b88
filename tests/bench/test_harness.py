"""The benchmark's own rules: what counts as a right result, a fair turn and a met target."""

import re

import numpy as np
import pytest

from bench.harness import catalogue, report
from bench.harness.contenders import BY_HAND, CUDA_TWIN, OURS, POCL, Session
from bench.harness.job import BenchError, Output
from bench.harness.kernel_rows import KERNELS, SPEED_OVER_POCL
from bench.harness.rows import Entry, Result, Row, Timing, measure, select_rows
from bench.harness.targets import judge
from bench.workloads import all_rows
from bench.workloads.nested import FLAT, NESTED


def test_an_output_is_held_to_its_tolerance():
    output = Output(np.array([100.0, 200.0]), np.float32, relative=1e-3)
    output.check(np.array([100.05, 199.9]))
    with pytest.raises(BenchError, match="1 of 2 results are wrong; element 1 is 201"):
        output.check(np.array([100.0, 201.0]))


@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.uint8])
@pytest.mark.parametrize("absolute", [0, 0.5])
def test_an_unwritten_output_is_wrong(dtype, absolute):
    output = Output(np.zeros(4), dtype, absolute=absolute)
    with pytest.raises(BenchError, match="4 of 4"):
        output.check(output.before_launch())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("nbody", ["nbody"]),
        (
            "r_few",
            ["scatter_few", "nvidia_scatter_few", "safety_scatter_few", "shadow_scatter_few"],
        ),
        ("blur,empty", ["blur", "empty_launch"]),
        ("scaling", ["mandelbrot_scaling", "matmul_scaling", "nbody_scaling"]),
    ],
)
def test_a_filter_takes_whole_names_before_parts(text, names):
    assert [row.name for row in select_rows(all_rows(), text)] == names


def test_a_filter_that_matches_nothing_lists_the_rows():
    with pytest.raises(ValueError, match=r"no row matches 'blurr'.*softmax"):
        select_rows(all_rows(), "exp,blurr")


@pytest.fixture
def session_without_pocl(tmp_path):
    (tmp_path / "bench").mkdir()
    for contender in (OURS, POCL, BY_HAND):
        (tmp_path / "bench" / contender.program).touch()
    return Session(tmp_path, tmp_path / "no-pocl", tmp_path, ["ours", "pocl", "hand"])


def test_contenders_take_turns_and_a_missing_one_is_named(session_without_pocl):
    turns = []

    def enter(_session, contender, _stack):
        return Entry(lambda: turns.append(contender) or [float(len(turns))])

    result = measure(Row("row", "Row", KERNELS, enter), session_without_pocl, rounds=3)
    assert turns == [OURS, CUDA_TWIN, BY_HAND] * 3
    assert (result.timings[BY_HAND].minimum, result.timings[BY_HAND].median) == (3, 6)
    assert "micromamba" in result.missing[POCL]
    assert "| missing " in report.markdown([], [result], [])


def test_a_wrong_result_is_not_timed(session_without_pocl):
    def enter(_session, contender, _stack):
        if contender == OURS:
            raise BenchError("wrong")
        return Entry(lambda: [1.0])

    result = measure(Row("row", "Row", KERNELS, enter), session_without_pocl, rounds=1)
    assert list(result.timings) == [CUDA_TWIN, BY_HAND]
    assert "| FAILED " in report.markdown([], [result], [])


def kernel_results(ours, pocl, hand):
    timings = {OURS: Timing([ours]), POCL: Timing([pocl]), BY_HAND: Timing([hand])}
    timings[CUDA_TWIN] = Timing([ours])
    return [Result(row, dict(timings)) for row in select_rows(all_rows(), "kernels")]


def test_targets_are_judged_in_their_own_direction():
    results = kernel_results(ours=2.0, pocl=8.0, hand=1.0)
    results[0].timings[POCL] = Timing([1.0])
    results[1].timings[CUDA_TWIN] = Timing([2.4])
    mean, worst, over_hand, twin = judge(all_rows(), results)
    assert (twin.value, twin.meets(1.1)) == (1.2, False)
    assert mean.value == pytest.approx(4 / 8 ** (1 / len(results)))
    assert (mean.meets(3), mean.meets(8)) == (True, False)
    assert (worst.value, worst.meets(1)) == (0.5, False)
    assert (over_hand.meets(4), over_hand.meets(1.5)) == (True, False)


def test_a_target_is_not_met_by_some_of_its_rows():
    results = kernel_results(ours=1.0, pocl=100.0, hand=1.0)
    del results[3].timings[OURS]
    assert [verdict.meets(1) for verdict in judge(all_rows(), results)] == [None] * 4


def test_an_allowance_is_what_a_nested_row_is_divided_by():
    times, memory = select_rows(all_rows(), "nested_unordered,pending")
    results = [
        Result(times, {NESTED: Timing([0.026]), FLAT: Timing([0.001])}),
        Result(memory, {NESTED: Timing([2**27 + 2**20]), FLAT: Timing([2**21])}),
    ]
    assert [verdict.value for verdict in judge(all_rows(), results)] == pytest.approx([2, 0.5])
    assert "| 129 MiB " in report.markdown([], results, [])


def test_a_row_with_no_opencl_twin_does_not_hold_up_that_target():
    results = [
        Result(row, {c: Timing([1.0]) for c in row.table.contenders if c not in row.without})
        for row in select_rows(all_rows(), "styled")
    ]
    (verdict,) = (v for v in judge(all_rows(), results) if v.target.ratio == SPEED_OVER_POCL)
    assert (verdict.total_rows, verdict.meets(1)) == (len(results) - 1, True)


def test_the_catalogue_has_the_kernels_of_every_workload_with_a_hand_written_peer():
    offered = {
        (file.parent.name, name)
        for file in catalogue.WORKLOADS.glob("*/by_hand.cpp")
        for name in re.findall(r'ByHand \w+\("(\w+)"', file.read_text())
    }
    assert {(kernel.workload, kernel.name) for kernel in catalogue.ALL} == offered
