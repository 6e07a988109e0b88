"""The docs' figures and the chart are made from one whole run."""

import shutil
from xml.etree import ElementTree

import pytest

from bench.harness import publish, report
from bench.harness.job import BenchError
from bench.harness.rows import Result, Timing
from tests.cli.command import ROOT

SECONDS = {"ours": 0.002, "hand": 0.001}
OTHERS_SECONDS = 0.016


def made_up_run():
    def timing(contender):
        seconds = SECONDS.get(contender.family, OTHERS_SECONDS)
        return Timing([seconds, 2 * seconds, 9 * seconds])

    results = [
        Result(row, {c: timing(c) for c in row.table.contenders if c not in row.without})
        for row in publish.published_rows()
    ]
    return report.as_json(["A made-up contender"], results, []) | {"machine_code": []}


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "docs").mkdir()
    for page in publish.PAGES:
        shutil.copy(ROOT / page, tmp_path / page)
    return tmp_path


def test_every_row_reaches_the_docs_and_the_prose_stays(checkout):
    publish.update_docs(checkout, made_up_run())
    readme, page = ((checkout / name).read_text() for name in publish.PAGES)
    assert [row.name for row in publish.published_rows() if f"| {row.title} |" not in page] == []
    assert "| 2.00 ms (4.00 ms) | 16.0 ms (32.0 ms) | 1.00 ms (2.00 ms) | 8.00× | 2.00× |" in page
    assert "| **8.00×** (8.00× to 8.00×) | **2.00×** (2.00× to 2.00×) |" in readme
    assert "| nvcc -O3 |" in page
    for name, text in zip(publish.PAGES, (readme, page), strict=True):
        assert publish.BLOCK.sub("", text) == publish.BLOCK.sub("", (ROOT / name).read_text())


def test_the_charts_bars_are_on_a_logarithmic_scale(checkout):
    publish.update_docs(checkout, made_up_run())
    bars = ElementTree.parse(checkout / publish.CHART).findall("{*}rect")
    ours, pocl = (float(bar.attrib["width"]) for bar in bars[-2:])
    assert pocl / ours == pytest.approx(4, rel=0.01)


def test_a_run_with_a_gap_changes_nothing(checkout):
    run = made_up_run()
    del next(row for row in run["rows"] if row["name"] == "scan")["seconds"]["pocl"]
    with pytest.raises(BenchError, match=r"lacks PoCL on scan$"):
        publish.update_docs(checkout, run)
    assert (checkout / "README.md").read_text() == (ROOT / "README.md").read_text()
    assert not (checkout / publish.CHART).exists()
