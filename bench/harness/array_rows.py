"""Rows in which each array library, in a process of its own, does one job its own way."""

from contextlib import ExitStack

from bench.harness.contenders import ARRAY_PEERS, OURS_ON_ARRAYS, Contender, Session
from bench.harness.kernel_rows import TURN_SECONDS
from bench.harness.rows import Entry, Ratio, Row, Table

SPEED_OVER_BEST = Ratio("Speed over the best peer", ARRAY_PEERS, OURS_ON_ARRAYS)
ARRAYS = Table("arrays", "Array operation", [OURS_ON_ARRAYS, *ARRAY_PEERS], [SPEED_OVER_BEST])


def case_row(name: str, title: str, table: Table, case: str) -> Row:
    """For workers that make and check their own data. `case` is for their `prepare_case`."""

    def enter(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        worker = stack.enter_context(session.start(contender))
        with worker.awake():
            worker.prepare_case(case)

        def take_turn() -> list[float]:
            with worker.awake():
                return worker.sample(TURN_SECONDS)

        return Entry(take_turn)

    return Row(name, title, table, enter)
