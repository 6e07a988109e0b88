"""The functions that the extension calls for all that is rare, or that belongs to one library."""

import numbers
import sys
import threading
from typing import Any

from crosswarp._checks import describe
from crosswarp._dtypes import dtype_name, numpy_dtype
from crosswarp._errors import Error, LaunchError
from crosswarp._libraries import adapt, allocate_results

__all__ = [
    "adapt",
    "allocate_results",
    "describe",
    "dtype_name",
    "flatten",
    "is_main_thread",
    "number_of",
    "numpy_api",
    "numpy_dtype",
    "refusal",
    "write_stdout",
]

_MAX_AXES = 64


def flatten(sequence: Any) -> tuple[list[int], list[Any]]:
    """The shape and the items of nested lists."""
    shape: list[int] = []
    items = [sequence]
    while any(isinstance(item, list | tuple) for item in items):
        lengths = {len(item) if isinstance(item, list | tuple) else -1 for item in items}
        if len(lengths) > 1:
            raise LaunchError("the nested lists differ in length or in depth")
        # Looking down the first items finds a list that holds itself before memory runs out.
        _check_depth(items[0], _MAX_AXES - len(shape))
        shape.append(lengths.pop())
        items = [inner for item in items for inner in item]
    return shape, items


def _check_depth(item: Any, axes_left: int) -> None:
    if isinstance(item, list | tuple) and item:
        if axes_left == 0:
            raise LaunchError(f"the lists are nested more than {_MAX_AXES} deep")
        _check_depth(item[0], axes_left - 1)


def number_of(value: Any) -> complex | None:
    """The Python number that a scalar or a 0-d array of any library holds."""
    if isinstance(value, bool):
        return value
    if hasattr(value, "dtype"):
        is_number = getattr(value, "shape", None) == () and dtype_name(value.dtype) is not None
        if is_number and hasattr(value, "item"):
            return number_of(value.item())
        return complex(value) if isinstance(value, complex) else None
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    return complex(value) if isinstance(value, numbers.Complex) else None


def refusal(subject: str, cause: BaseException) -> BaseException:
    """The error to raise when reading an argument has failed."""
    if not isinstance(cause, Exception):
        return cause
    error = LaunchError(f"{subject}: {cause}")
    error.__cause__ = None if isinstance(cause, Error) else cause
    return error


def numpy_api() -> object:
    for name in ("numpy._core._multiarray_umath", "numpy.core._multiarray_umath"):
        if capsule := getattr(sys.modules.get(name), "_ARRAY_API", None):
            return capsule
    return None


def is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def write_stdout(text: str) -> None:
    """Prints for a kernel. What the stream cannot encode is escaped, not lost."""
    stream = sys.stdout
    if stream is None:
        return
    try:
        stream.write(text)
    except UnicodeEncodeError:
        stream.write(text.encode("ascii", "backslashreplace").decode())
    if flush := getattr(stream, "flush", None):
        flush()
