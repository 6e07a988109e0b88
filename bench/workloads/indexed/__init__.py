"""`scatter_add` and `gather`, beside NumPy, PyTorch, Numba, MLX and plain C loops."""

from bench.harness.array_rows import case_row
from bench.harness.contenders import ARRAY_PEERS, ARRAY_WORKER, C_LOOP, OURS_ON_ARRAYS, Contender
from bench.harness.rows import Ratio, Row, Table
from bench.workloads.indexed.cases import DISTRIBUTIONS

PLAN = Contender("ours_plan", "With a plan", "python", python_modules=ARRAY_WORKER)
NAIVE = Contender("ours_naive", "Naive kernel", "python", python_modules=ARRAY_WORKER)
PEERS = (*ARRAY_PEERS, C_LOOP)

SCATTER_OVER_BEST = Ratio("Speed over the best library", ARRAY_PEERS, OURS_ON_ARRAYS)
GATHER_OVER_BEST = Ratio("Speed over the best peer", PEERS, OURS_ON_ARRAYS)
SPEED_OVER_C = Ratio("Speed over serial C", C_LOOP, OURS_ON_ARRAYS)
PLAN_OVER_NONE = Ratio("Plan's speed over none", OURS_ON_ARRAYS, PLAN)
NAIVE_OVER_OURS = Ratio("Naive time over ours", NAIVE, OURS_ON_ARRAYS)

SCATTERS = Table(
    "scatters",
    "Scatter-add of 10⁷ floats",
    [OURS_ON_ARRAYS, PLAN, NAIVE, *PEERS],
    [SCATTER_OVER_BEST, PLAN_OVER_NONE, NAIVE_OVER_OURS],
)
SPREADS = Table("spreads", "Scatter-add", [OURS_ON_ARRAYS, C_LOOP], [SPEED_OVER_C])
GATHERS = Table("gathers", "Gather of 10⁷ floats", [OURS_ON_ARRAYS, *PEERS], [GATHER_OVER_BEST])

POWERS = {2: "100", 5: "10⁵", 7: "10⁷"}


def scatter_row(name: str, title: str, table: Table, count: int, bins: int, spread: str) -> Row:
    numbers = f"{10**count} {10**bins} {DISTRIBUTIONS.index(spread)}"
    return case_row(name, title, table, f"{__name__}.cases:scatter {numbers}")


ROWS = [
    *(
        scatter_row(
            f"into_{spread}_e{bins}", f"{POWERS[bins]} {spread} bins", SCATTERS, 7, bins, spread
        )
        for spread, sizes in [("random", (2, 5, 7)), ("sorted", (2, 5))]
        for bins in sizes
    ),
    *(
        scatter_row(
            f"e{count}_in_e{bins}_{spread}",
            f"{POWERS[count]} floats, {POWERS[bins]} bins, {spread}",
            SPREADS,
            count,
            bins,
            spread,
        )
        for count in (5, 7)
        for bins in POWERS
        for spread in DISTRIBUTIONS
    ),
    *(
        case_row(f"gather_e{bins}", f"From {text}", GATHERS, f"{__name__}.cases:gather {10**bins}")
        for bins, text in POWERS.items()
    ),
]
