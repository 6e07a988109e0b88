"""The array operations that take an expression. docs/arrays.md gives their rules."""

from collections.abc import Mapping, Sequence
from typing import Any

from crosswarp import _checks, _core
from crosswarp._errors import LaunchError
from crosswarp._expression import Expression
from crosswarp._workers import dask_backend

Operands = Mapping[str, object]


def map(
    expression: str,
    operands: Operands | None = None,
    /,
    *,
    out: Any = None,
    dtype: object = None,
    device: str | None = None,
    **named: object,
) -> Any:
    """Evaluates a Metal expression or statement block for each element, as one kernel.

    Keywords name the arrays and numbers, which broadcast as in NumPy. The mapping `operands` can
    give any name, such as "out". Returns `out`, or a new array of the first array's kind.
    """
    return _backend(named, operands).map(expression, named, out, dtype, device)


def index_map(
    expression: str,
    operands: Operands | None = None,
    /,
    *,
    shape: int | Sequence[int] | None = None,
    indices: str | None = None,
    edge: str = "clamp",
    overlap: int | Sequence[int] | None = None,
    out: Any = None,
    dtype: object = None,
    device: str | None = None,
    **named: object,
) -> Any:
    """As `map`, but the expression sees its indices, and reads arrays anywhere: `img(y, x + 1)`.

    `indices` names one for each axis of `shape`, as in "y x". `edge` says what lies beyond an
    array's ends: "clamp", "zero", "wrap" or "mirror". `overlap` is for Dask arrays: how far from
    its indices the expression reads, where its text does not show that.
    """
    backend = _backend(named, operands)
    more = () if backend is _core else (overlap,)
    return backend.index_map(expression, named, shape, indices, edge, out, dtype, device, *more)


def map_reduce(
    expression: str,
    reduction: str,
    operands: Operands | None = None,
    /,
    *,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
    out: Any = None,
    dtype: object = None,
    device: str | None = None,
    **named: object,
) -> Any:
    """Reduces what `map` would give, without storing it.

    `reduction` is "sum", "prod", "min", "max", "argmin", "argmax", "any" or "all".
    """
    backend = _backend(named, operands)
    return backend.map_reduce(expression, reduction, named, axis, keepdims, out, dtype, device)


def asarray(array: object) -> _core.Array:
    """Any library's array as a `crosswarp.Array` with the same memory, for its operators."""
    if isinstance(array, Expression):
        array = array.eval()
    return array if isinstance(array, _core.Array) else _core.asarray(array)


def _backend(named: dict[str, object], operands: Operands | None) -> Any:
    """Gathers all operands in `named`, and chooses what runs on their kind of array."""
    if operands is not None:
        keywords = named.copy()
        named.clear()
        named.update(_checks.mapping("the argument after the expression", operands))
        if repeated := keywords.keys() & named.keys():
            raise LaunchError(f"the operand '{min(repeated)}' is given twice")
        named.update(keywords)
    for name, value in named.items():
        if type(value) is Expression:
            named[name] = value.eval()
    return dask_backend(named.values()) or _core
