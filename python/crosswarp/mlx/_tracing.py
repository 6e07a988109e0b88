"""Carries kernel calls through `mx.compile` and `mx.vmap`.

While MLX traces a function, its arrays have no values, so a kernel cannot run. The call then puts
blank outputs in the graph, and the compiled function returns them, with the kernel's inputs, beside
its own result. That result is lazy: before the caller gets it, we run the kernels in their order
and fill the blanks. So the function's Python runs once a trace, and the rest of it stays compiled.
"""

import copy
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

import mlx.core as mx

from ._patch import replace

Function = Callable[..., Any]
Launch = Callable[[list[mx.array]], list[mx.array]]

_compile = mx.compile
_vmap = mx.vmap

_DEFERRED = "crosswarp.deferred_calls"


class _Call(NamedTuple):
    launch: Launch
    inputs: list[mx.array]
    blanks: list[mx.array]
    under_vmap: bool = False


class _Traces(threading.local):
    innermost: list[_Call] | None = None


_traces = _Traces()


@contextmanager
def _collecting_calls() -> Iterator[list[_Call]]:
    outer = _traces.innermost
    calls: list[_Call] = []
    _traces.innermost = calls
    try:
        yield calls
    finally:
        _traces.innermost = outer


def can_defer() -> bool:
    return _traces.innermost is not None


def evaluate(arrays: Any) -> bool:
    """False if the arrays depend on a traced function's arguments, and so have no values."""
    try:
        mx.eval(arrays)
    except (ValueError, RuntimeError) as error:
        if str(error).startswith("[eval] Attempting to eval an array"):
            return False
        raise
    return True


def unknown_trace_error() -> ValueError:
    return ValueError(
        "[custom_kernel] The kernel's inputs have no values, as it is called in a function that "
        "was given to mx.compile or mx.vmap before crosswarp.mlx.install(), or in one that is "
        "being exported, which takes only uncompiled Metal kernels. Call install() first, or leave "
        "that function uncompiled."
    )


def _refusal(transform: str, remedy: str) -> Function:
    def refuse(*_: object) -> NoReturn:
        raise ValueError(
            f"[Primitive::{transform}] Not implemented for CustomKernel. As on a Mac, {remedy} "
            f"needs an mx.custom_function around the kernel, with its own {transform}."
        )

    return refuse


# Makes outputs depend on inputs. Without it a kernel's gradient would silently be zero.
depend_on: Any = mx.custom_function(lambda inputs, outputs: outputs)
depend_on.vjp(_refusal("vjp", "a gradient"))
depend_on.jvp(_refusal("jvp", "a forward derivative"))
depend_on.vmap(_refusal("vmap", "mx.vmap"))


def defer(
    launch: Launch,
    inputs: list[mx.array],
    shapes: Sequence[Sequence[int]],
    dtypes: Sequence[mx.Dtype],
) -> list[mx.array]:
    """Returns the outputs of a launch that will happen once the inputs have values."""
    assert _traces.innermost is not None
    # Each blank grows from a node of its own, or the compiler would merge those of one shape.
    seeds = depend_on(inputs, [mx.array(0, dtype) for dtype in dtypes])
    blanks = [mx.full(shape, seed) for shape, seed in zip(shapes, seeds, strict=True)]
    # `x += 1` changes the Python object, so we keep objects that the program does not have.
    _traces.innermost.append(_Call(launch, [copy.copy(x) for x in inputs], blanks))
    return [copy.copy(blank) for blank in blanks]


def _bytes_of(array: Any) -> memoryview:
    return memoryview(array.reshape(-1).view(mx.uint8))


def _fill_blanks(call: _Call) -> None:
    for blank, output in zip(call.blanks, call.launch(call.inputs), strict=True):
        if blank.size:
            _bytes_of(blank)[:] = _bytes_of(output)


def _run_or_pass_on(call: _Call) -> None:
    if evaluate([call.inputs, call.blanks]):
        _fill_blanks(call)
    elif _traces.innermost is not None:
        _traces.innermost.append(call)
    elif not call.under_vmap:  # Else a custom vmap rule has taken this call's place.
        raise unknown_trace_error()


class _Transformed:
    """Like MLX's own, it has the function's attributes, and does not bind as a method."""

    def __init__(self, function: Function, native: Function) -> None:
        self.__wrapped__ = function
        self.__doc__ = function.__doc__
        self.__module__ = getattr(function, "__module__", __name__)
        self._native = native

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)


class _Compiled(_Transformed):
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        result = self._native(*args, **kwargs)
        if type(result) is dict and _DEFERRED in result:
            calls = result.pop(_DEFERRED)
            while calls:  # Each call's arrays can be freed once it has run.
                _run_or_pass_on(_Call(*calls.pop(0)))
            return result["result"]
        return result


class _Vmapped(_Transformed):
    def __call__(self, /, *args: Any) -> Any:
        with _collecting_calls() as calls:
            result = self._native(*args)
        if _traces.innermost is not None:
            _traces.innermost += [call._replace(under_vmap=True) for call in calls]
        elif calls and not evaluate(result):
            raise unknown_trace_error()
        return result


# MLX's cache of traces goes by the function's identity, so each function has one wrapper.
_wrappers: weakref.WeakValueDictionary[int, Function] = weakref.WeakValueDictionary()


def _returning_calls(function: Function) -> Function:
    def traced(*args: Any, **kwargs: Any) -> Any:
        with _collecting_calls() as calls:
            result = function(*args, **kwargs)
        return {"result": result, _DEFERRED: [list(call) for call in calls]} if calls else result

    return _wrappers.setdefault(id(function), traced)


def compile(
    fun: Function, inputs: object = None, outputs: object = None, shapeless: bool = False
) -> Function:
    traced = _returning_calls(fun) if callable(fun) else fun  # MLX refuses what is not callable.
    return _Compiled(fun, _compile(traced, inputs, outputs, shapeless))


def vmap(fun: Function, in_axes: object = 0, out_axes: object = 0) -> Function:
    return _Vmapped(fun, _vmap(fun, in_axes, out_axes))


def install() -> None:
    replace(mx, compile, vmap)
