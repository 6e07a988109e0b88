"""Updating and reading the rows of an array by index."""

from typing import Any

from crosswarp import _core, _pickles
from crosswarp._expression import Expression
from crosswarp._workers import dask_backend


class ScatterPlan:
    """Indices that are checked and arranged once, to stand in for `refs` in many calls.

    `bins` is the length of the arrays that it will index. It keeps its own copy of the indices.
    """

    def __init__(self, refs: object, bins: int, *, device: str | None = None) -> None:
        self._native = _core.scatter_plan(_operand(refs), bins, device)

    @property
    def bins(self) -> int:
        return self._native.bins

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the indices."""
        return self._native.shape

    def __reduce__(self) -> _pickles.Reduced:
        return _pickles.reduced("scatter_plan", refs=self._native.copy_refs(), bins=self.bins)

    def __repr__(self) -> str:
        return f"<crosswarp.ScatterPlan of shape {self.shape} into {self.bins} bins>"


def scatter_add(
    y: Any, refs: object, x: object, deterministic: bool = False, *, device: str | None = None
) -> Any:
    """`y[refs[i]] += x[i]` for every i, in place, as `np.add.at` does. Returns `y`.

    `x` broadcasts to the shape of `y[refs]`. An index out of range leaves `y` unchanged.
    `deterministic=True` gives the same bits on every run, for any number of threads. With a Dask
    array among the operands, `y` is left as it is, and the result is a new, lazy array.
    """
    return _scatter("scatter_add", y, refs, x, deterministic, device)


def scatter_min(
    y: Any, refs: object, x: object, deterministic: bool = False, *, device: str | None = None
) -> Any:
    """As `scatter_add`, with the minimum in place of the sum. A NaN wins."""
    return _scatter("scatter_min", y, refs, x, deterministic, device)


def scatter_max(
    y: Any, refs: object, x: object, deterministic: bool = False, *, device: str | None = None
) -> Any:
    """As `scatter_add`, with the maximum in place of the sum. A NaN wins."""
    return _scatter("scatter_max", y, refs, x, deterministic, device)


def gather(y: object, refs: object, *, device: str | None = None) -> Any:
    """A new array of `y[refs[i]]`, whose shape is that of `refs` followed by that of a row."""
    y, refs = _operand(y), _operand(refs)
    return (dask_backend((y, refs)) or _core).gather(y, refs, device)


def _operand(value: object) -> object:
    if isinstance(value, ScatterPlan):
        return value._native
    return value.eval() if isinstance(value, Expression) else value


def _scatter(
    name: str, y: Any, refs: object, x: object, deterministic: bool, device: str | None
) -> Any:
    refs, x = _operand(refs), _operand(x)
    if dask := dask_backend((y, refs, x)):
        return dask.scatter(name, y, refs, x, deterministic, device)
    getattr(_core, name)(y, refs, x, deterministic, device)
    return y
