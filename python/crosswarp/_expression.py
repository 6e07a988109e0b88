"""Operators on arrays, which build one fused kernel."""

import math
import sys
from collections.abc import Callable, Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any

from crosswarp import _core
from crosswarp._dtypes import imported
from crosswarp._errors import LaunchError

_Binary = Callable[[Any, object], "Expression"]
_ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "true_divide",
    "floordiv": "floor_divide",
    "mod": "mod",
    "pow": "power",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "lshift": "left_shift",
    "rshift": "right_shift",
}
_UFUNCS = {name: name for name in _ARITHMETIC.values()} | {
    "divide": "true_divide",
    "remainder": "mod",
}


def step(function: str, *arguments: object) -> "Expression":
    natives = [a._native if isinstance(a, Expression) else a for a in arguments]
    return Expression(_core.step(function, natives), _first_array(arguments))


def _first_array(arguments: Sequence[object]) -> object:
    for argument in arguments:
        if isinstance(argument, Expression):
            if argument._like is not None:
                return argument._like
        elif type(argument) is _core.Array or not _is_plain(argument):
            return argument
    return None


def _is_plain(value: object) -> bool:
    """Whether it is a number or a list, which belongs to no library."""
    return isinstance(value, (int, float, list, tuple, imported("numpy", "generic"), Number))


def _is_operand(value: object) -> bool:
    return isinstance(value, Expression) or hasattr(value, "__dlpack__") or _is_plain(value)


def _operator(function: str, is_reflected: bool = False) -> _Binary:
    def operator(self: object, other: object) -> Any:
        if not _is_operand(other):
            return NotImplemented
        return step(function, other, self) if is_reflected else step(function, self, other)

    return operator


def _reduction(name: str) -> Callable[..., Any]:
    def reduce(
        self: "Operators",
        axis: int | Sequence[int] | None = None,
        dtype: object = None,
        out: Any = None,
        keepdims: bool = False,
        *,
        device: str | None = None,
    ) -> Any:
        value = +self
        return value._native.reduce(name, value._like, axis, keepdims, out, dtype, device)

    reduce.__doc__ = f"Runs at once, as one kernel with the {name}. See `map_reduce`."
    return reduce


class Operators:
    """What `Array` and `Expression` share."""

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def dtype(self) -> str: ...

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("true_divide"), _operator("true_divide", True)
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("mod"), _operator("mod", True)
    __pow__, __rpow__ = _operator("power"), _operator("power", True)
    __and__, __rand__ = _operator("bitwise_and"), _operator("bitwise_and", True)
    __or__, __ror__ = _operator("bitwise_or"), _operator("bitwise_or", True)
    __xor__, __rxor__ = _operator("bitwise_xor"), _operator("bitwise_xor", True)
    __lshift__, __rlshift__ = _operator("left_shift"), _operator("left_shift", True)
    __rshift__, __rrshift__ = _operator("right_shift"), _operator("right_shift", True)
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__: Any = _operator("equal")
    __ne__: Any = _operator("not_equal")
    __hash__ = object.__hash__

    sum, prod = _reduction("sum"), _reduction("prod")
    min, max = _reduction("min"), _reduction("max")
    argmin, argmax = _reduction("argmin"), _reduction("argmax")
    any, all = _reduction("any"), _reduction("all")

    def __neg__(self) -> "Expression":
        return step("negative", self)

    def __pos__(self) -> "Expression":
        return self if isinstance(self, Expression) else self.astype(self.dtype)

    def __abs__(self) -> "Expression":
        return step("abs", self)

    def __invert__(self) -> "Expression":
        return step("invert", self)

    def astype(self, dtype: object) -> "Expression":
        native = self._native if isinstance(self, Expression) else self
        return Expression(_core.cast(native, dtype), _first_array([self]))

    def eval(self, *, out: Any = None, dtype: object = None, device: str | None = None) -> Any:
        """Runs the kernel. Returns `out`, or a new array of the first array's kind."""
        value = +self
        return value._native.eval(value._like, out, dtype, device)

    def item(self) -> Any:
        """The only element, as a Python number."""
        value = +self
        if value.size != 1:
            raise LaunchError(
                f"an array of shape {value.shape} is not one value; use any() or all()"
            )
        element = (self if isinstance(self, _core.Array) else value).tolist()
        for _ in value.shape:
            (element,) = element
        return element

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: object, **options: Any) -> Any:
        """Keeps `ndarray * self` lazy, and leaves all else to NumPy."""
        is_operator = method == "__call__" and not options and ufunc.__name__ in _UFUNCS
        if is_operator and inputs[0] is not self:
            return step(_UFUNCS[ufunc.__name__], *inputs)
        if "out" in options:
            if any(isinstance(array, Expression) for array in options["out"]):
                return NotImplemented
            options["out"] = _in_numpy(options["out"])
        if "where" in options:
            (options["where"],) = _in_numpy([options["where"]])
        return getattr(ufunc, method)(*_in_numpy(inputs), **options)


def _in_numpy(values: Sequence[object]) -> tuple[object, ...]:
    convert = sys.modules["numpy"].asarray
    return tuple(convert(v) if isinstance(v, Expression | _core.Array) else v for v in values)


class Expression(Operators):
    """A computation that has not run. It holds its arrays, and reads them at each `eval`.

    Every step has the shape, dtype and value that it has in NumPy.
    """

    __slots__ = ("_like", "_native")

    def __init__(self, native: _core.Expression, like: object) -> None:
        self._native, self._like = native, like

    @property
    def shape(self) -> tuple[int, ...]:
        return self._native.shape

    @property
    def dtype(self) -> str:
        return self._native.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def tolist(self) -> Any:
        return self._own_result().tolist()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._own_result().__array__(dtype)

    def __repr__(self) -> str:
        return f"<crosswarp.Expression of {self.dtype} with shape {self.shape}; eval() runs it>"

    def _own_result(self) -> Any:
        return self._native.eval(None, None, None, None)


def _in_place(function: str) -> Callable[[_core.Array, object], Any]:
    def operator(self: _core.Array, other: object) -> Any:
        return step(function, self, other).eval(out=self) if _is_operand(other) else NotImplemented

    return operator


# The extension's class cannot have a Python base.
for _name, _member in vars(Operators).items():
    if callable(_member):
        setattr(_core.Array, _name, _member)
for _name, _function in _ARITHMETIC.items():
    setattr(_core.Array, f"__i{_name}__", _in_place(_function))
