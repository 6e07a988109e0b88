"""Other libraries' dtypes. A library is only ever used if the program has imported it."""

import sys
from typing import Any

from crosswarp._errors import LaunchError

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
NAMES = frozenset(["bool", *_INTEGERS, "float16", "bfloat16", "float32", "float64", "complex64"])


def imported(module: str, name: str) -> Any:
    """A class of a library or, if that is not imported, a tuple that `isinstance` never finds."""
    return getattr(sys.modules.get(module), name, ())


def dtype_name(dtype: Any) -> tuple[str, bool] | None:
    """Our name for a dtype, and whether its bytes are swapped."""
    is_swapped = False
    if isinstance(dtype, str):
        name = dtype
    elif isinstance(dtype, (imported("mlx.core", "Dtype"), imported("torch", "dtype"))):
        name = str(dtype).rpartition(".")[2]
    elif isinstance(dtype, imported("numpy", "dtype")):
        name, is_swapped = dtype.name, not dtype.isnative
    elif dtype is bool:
        name = "bool"
    elif isinstance(dtype, type) and issubclass(dtype, imported("numpy", "generic")):
        try:
            name = sys.modules["numpy"].dtype(dtype).name
        except TypeError:
            return None
    else:
        return None
    return (name, is_swapped) if name in NAMES else None


def numpy_dtype(name: str) -> Any:
    import numpy as np

    if name != "bfloat16":
        return np.dtype(name)
    try:
        import ml_dtypes
    except ImportError:
        raise LaunchError("NumPy has bfloat16 only with ml_dtypes: pip install ml_dtypes") from None
    return np.dtype(ml_dtypes.bfloat16)


def buffer_dtype(view: memoryview) -> str | None:
    """Our name for a buffer's elements, if they are numbers in this machine's byte order."""
    code = view.format.lstrip("@=<" if sys.byteorder == "little" else "@=>!")
    if code == "?":
        return "bool"
    for codes, kind in _BUFFER_KINDS:
        if code in codes:
            name = f"{kind}{view.itemsize * 8}"
            return name if name in NAMES else None
    return None


_BUFFER_KINDS = [
    (tuple("efd"), "float"),
    (tuple("bhilqn"), "int"),
    (tuple("cBHILQN"), "uint"),
    (("Zf", "F"), "complex"),
]
