"""NumPy's maths functions, as steps of an `Expression`."""

from collections.abc import Callable

from crosswarp._expression import Expression, step


def _function(name: str) -> Callable[..., Expression]:
    def function(*arguments: object) -> Expression:
        return step(name, *arguments)

    function.__name__ = function.__qualname__ = name
    function.__module__ = "crosswarp"
    function.__doc__ = f"The lazy {name} of arrays, numbers or expressions. See `Expression`."
    return function


abs = _function("abs")
arccos = _function("arccos")
arccosh = _function("arccosh")
arcsin = _function("arcsin")
arcsinh = _function("arcsinh")
arctan = _function("arctan")
arctan2 = _function("arctan2")
arctanh = _function("arctanh")
cbrt = _function("cbrt")
ceil = _function("ceil")
clip = _function("clip")
conj = _function("conj")
copysign = _function("copysign")
cos = _function("cos")
cosh = _function("cosh")
degrees = _function("degrees")
erf = _function("erf")
erfc = _function("erfc")
exp = _function("exp")
exp2 = _function("exp2")
expm1 = _function("expm1")
floor = _function("floor")
floor_divide = _function("floor_divide")
hypot = _function("hypot")
imag = _function("imag")
isfinite = _function("isfinite")
isinf = _function("isinf")
isnan = _function("isnan")
log = _function("log")
log10 = _function("log10")
log1p = _function("log1p")
log2 = _function("log2")
logaddexp = _function("logaddexp")
maximum = _function("maximum")
minimum = _function("minimum")
mod = _function("mod")
power = _function("power")
radians = _function("radians")
real = _function("real")
rint = _function("rint")
rsqrt = _function("rsqrt")
sigmoid = _function("sigmoid")
sign = _function("sign")
signbit = _function("signbit")
sin = _function("sin")
sinh = _function("sinh")
sqrt = _function("sqrt")
square = _function("square")
tan = _function("tan")
tanh = _function("tanh")
trunc = _function("trunc")
where = _function("where")

__all__ = [
    "abs",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "cbrt",
    "ceil",
    "clip",
    "conj",
    "copysign",
    "cos",
    "cosh",
    "degrees",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "floor_divide",
    "hypot",
    "imag",
    "isfinite",
    "isinf",
    "isnan",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "maximum",
    "minimum",
    "mod",
    "power",
    "radians",
    "real",
    "rint",
    "rsqrt",
    "sigmoid",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "tan",
    "tanh",
    "trunc",
    "where",
]
