"""A row of the benchmark, and the interleaved timing that all rows share."""

import statistics
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from bench.harness.contenders import Contender, Session
from bench.harness.job import BenchError, Job


@dataclass(frozen=True)
class Ratio:
    """One contender's least time, or the least of several's, over another's."""

    title: str
    numerator: Contender | tuple[Contender, ...]
    denominator: Contender
    allowance: Callable[[float], float] = float
    """What to divide by, given the denominator's figure."""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    contenders: Sequence[Contender]
    ratios: Sequence[Ratio]
    shows_settings: bool = False
    """Whether each time is followed by its entry's `setting`."""
    is_memory: bool = False
    """Whether its figures are bytes, not seconds."""


@dataclass
class Entry:
    """A contender whose result was right, ready to be timed."""

    take_turn: Callable[[], list[float]]
    """Gives one or more times, in seconds."""
    setting: str = ""


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    table: Table
    enter: Callable[[Session, Contender, ExitStack], Entry]
    """Sets a contender up and checks it. The stack is closed when the row is done."""
    make_job: Callable[[], Job] | None = None
    """If it times one launch of a kernel."""
    without: Collection[Contender] = ()
    """The table's contenders that have no version of this row."""

    def has(self, ratio: Ratio) -> bool:
        return ratio.numerator not in self.without and ratio.denominator not in self.without


@dataclass
class Timing:
    samples: list[float]
    setting: str = ""

    @property
    def minimum(self) -> float:
        return min(self.samples)

    @property
    def median(self) -> float:
        return statistics.median(self.samples)


@dataclass
class Result:
    row: Row
    timings: dict[Contender, Timing] = field(default_factory=dict)
    missing: dict[Contender, str] = field(default_factory=dict)
    failures: dict[Contender, str] = field(default_factory=dict)

    def ratio(self, ratio: Ratio) -> float | None:
        rivals = ratio.numerator if isinstance(ratio.numerator, tuple) else (ratio.numerator,)
        above = [self.timings[rival].minimum for rival in rivals if rival in self.timings]
        below = self.timings.get(ratio.denominator)
        return min(above) / ratio.allowance(below.minimum) if above and below else None


def measure(row: Row, session: Session, rounds: int) -> Result:
    result = Result(row)
    entries: dict[Contender, Entry] = {}
    with ExitStack() as stack:
        for contender in row.table.contenders:
            if contender.family not in session.families or contender in row.without:
                continue
            if reason := session.why_missing(contender):
                result.missing[contender] = reason
                continue
            try:
                entries[contender] = row.enter(session, contender, stack)
                result.timings[contender] = Timing([], entries[contender].setting)
            except BenchError as error:
                result.failures[contender] = str(error)
        for _ in range(rounds):
            for contender in list(result.timings):
                try:
                    result.timings[contender].samples += entries[contender].take_turn()
                except BenchError as error:
                    result.failures[contender] = str(error)
                    del result.timings[contender]
    return result


def select_rows(rows: Sequence[Row], filter_text: str) -> list[Row]:
    """Each word between commas is a row's or a table's name, or else a part of rows' names."""
    chosen: set[str] = set()
    for word in filter_text.split(","):
        names = {row.name for row in rows if word in (row.name, row.table.name)}
        names = names or {row.name for row in rows if word in row.name}
        if not names:
            known = ", ".join(row.name for row in rows)
            raise ValueError(f"no row matches '{word}'; the rows are {known}")
        chosen |= names
    return [row for row in rows if row.name in chosen]
