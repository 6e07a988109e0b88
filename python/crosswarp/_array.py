"""The methods of `Array` that need no C++."""

import math
from typing import Any

from crosswarp import _core, _pickles
from crosswarp._dtypes import numpy_dtype


def length(array: _core.Array) -> int:
    if not array.shape:
        raise TypeError("a 0-d array has no length")
    return array.shape[0]


def to_list(array: _core.Array) -> Any:
    array = _core.on_host(array)
    if array.dtype in ("float16", "bfloat16"):
        array = _core.convert(array, "float32")
    data = memoryview(_core.to_bytes(array))
    if array.dtype == "complex64":
        parts = data.cast("f")
        return _nested(list(map(complex, parts[::2], parts[1::2])), array.shape)
    code: Any = memoryview(array).format
    return _nested(data.cast(code).tolist(), array.shape)


def to_numpy(array: _core.Array, dtype: Any = None, copy: bool | None = None) -> Any:
    import numpy as np

    if array.device != "cpu" and copy is False:
        raise ValueError(f"the array is on {array.device}, so NumPy can only have a copy")
    array = _core.on_host(array)
    bits = _core.view_as(array, "uint16") if array.dtype == "bfloat16" else array
    view = np.asarray(memoryview(bits)).view(numpy_dtype(array.dtype))
    return np.array(view, dtype, copy=copy) if copy is not None else np.asarray(view, dtype)


def reduce(array: _core.Array) -> _pickles.Reduced:
    data = _core.to_bytes(array)
    return _pickles.reduced("array", data=data, shape=array.shape, dtype=array.dtype)


def represent(array: _core.Array) -> str:
    is_small = math.prod(max(length, 1) for length in array.shape) <= 64
    contents = to_list(array) if is_small else f"shape={array.shape}"
    place = "" if array.device == "cpu" else f", device={array.device}"
    return f"crosswarp.Array({contents}, dtype={array.dtype}{place})"


def _nested(flat: list[Any], shape: tuple[int, ...]) -> Any:
    if len(shape) <= 1:
        return flat if shape else flat[0]
    step = math.prod(shape[1:])
    return [_nested(flat[i * step : (i + 1) * step], shape[1:]) for i in range(shape[0])]
