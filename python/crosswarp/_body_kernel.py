"""Kernels that are given as a body, as in MLX."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from crosswarp import _checks, _core, _pickles
from crosswarp._errors import LaunchError
from crosswarp._interop import number_of


class BodyKernel(_core.Callable):
    """What `metal_kernel` and `cuda_kernel` return. A call runs it, and returns new outputs.

    kernel(inputs=, output_shapes=, output_dtypes=, grid=, threadgroup=, template=None,
           init_value=None, verbose=False, stream=None, device=None, check=None, guards=True,
           time_limit=None, suppress=None)
    """

    _language: str
    _options: dict[str, Any]

    def __new__(cls, language: str, options: dict[str, Any]) -> Self:
        self = super().__new__(cls, _core.body_kernel(language=language, **options))
        self._language, self._options = language, options
        return self

    if TYPE_CHECKING:

        def __call__(
            self,
            *,
            inputs: Sequence[object],
            output_shapes: Sequence[Sequence[int]],
            output_dtypes: Sequence[object],
            grid: int | Sequence[int],
            threadgroup: int | Sequence[int],
            template: Sequence[tuple[str, object]] | None = None,
            init_value: complex | None = None,
            verbose: bool = False,
            stream: object = None,
            device: str | None = None,
            check: bool | None = None,
            guards: bool = True,
            time_limit: float | None = None,
            suppress: Sequence[str] | None = None,
        ) -> list[Any]: ...

    def __reduce__(self) -> _pickles.Reduced:
        return _pickles.reduced(f"{self._language}_kernel", **self._options)

    def __repr__(self) -> str:
        return f"<crosswarp.BodyKernel {self._options['name']!r}>"


def metal_kernel(
    name: str,
    input_names: Iterable[str],
    output_names: Iterable[str],
    source: str,
    header: str = "",
    ensure_row_contiguous: bool = True,
    atomic_outputs: bool = False,
    compile_options: Mapping[str, str] | None = None,
    *,
    strict: bool = False,
) -> BodyKernel:
    """Makes a kernel from the body of a Metal function, like `mx.fast.metal_kernel`.

    Its signature is generated from each call's arguments. `header` goes before the function.
    `compile_options` may have "math_mode": "safe" (the default), "relaxed" or "fast". With
    `strict`, a body that would fail on a Mac is a CompileError.
    """
    options = dict(_checks.mapping("compile_options", compile_options))
    math_mode = options.pop("math_mode", "safe")
    if options:
        unknown = _checks.describe(next(iter(options)))
        raise LaunchError(f"compile_options has no option {unknown}; it takes 'math_mode'")
    shared = _options(name, input_names, output_names, source, header, ensure_row_contiguous)
    own = {
        "atomic_outputs": _checks.flag("atomic_outputs", atomic_outputs),
        "math_mode": _checks.text("math_mode", math_mode),
    }
    if _checks.flag("strict", strict):
        own["strict"] = True
    return BodyKernel("metal", shared | own)


def cuda_kernel(
    name: str,
    input_names: Iterable[str],
    output_names: Iterable[str],
    source: str,
    header: str = "",
    ensure_row_contiguous: bool = True,
    shared_memory: int = 0,
) -> BodyKernel:
    """Makes a kernel from the body of a CUDA function, like `mx.fast.cuda_kernel`.

    `shared_memory` is the size in bytes of its `extern __shared__` array. A call's `grid` counts
    threads, and whole blocks cover it.
    """
    shared = _options(name, input_names, output_names, source, header, ensure_row_contiguous)
    size = number_of(shared_memory)
    if not isinstance(size, int):
        _checks.refuse("shared_memory", "an integer", shared_memory)
    return BodyKernel("cuda", shared | {"shared_memory": size})


def _options(
    name: object, inputs: object, outputs: object, source: object, header: object, copies: object
) -> dict[str, Any]:
    return {
        "name": _checks.text("name", name),
        "input_names": _names("input_names", inputs),
        "output_names": _names("output_names", outputs),
        "source": _checks.text("source", source),
        "header": _checks.text("header", header),
        "ensure_row_contiguous": _checks.flag("ensure_row_contiguous", copies),
    }


def _names(what: str, names: object) -> list[str]:
    return [_checks.text(f"each of {what}", name) for name in _checks.items(what, names)]
