"""Whole source files and their kernels."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, cast

from crosswarp import _checks, _core, _pickles, _source, _structs
from crosswarp._errors import LaunchError
from crosswarp._info import KernelInfo, LaunchConfig, Occupancy, Parameter

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Size = int | Sequence[int]

_MAX_SOURCE_BYTES = 256 << 20


class Kernel(_core.Callable):
    """A kernel of a module. A call runs it and waits; arrays are changed in place.

    kernel(*arguments, total_threads=None, groups=None, group_size=None, shared_bytes=0,
           device=None, check=None, guards=True, time_limit=None, suppress=None, **named_arguments)
    """

    _launcher: _core.Launcher
    _module: "Module"
    _name: str

    def __new__(cls, module: "Module", name: str) -> Self:
        launcher = module._launcher(name)
        self = super().__new__(cls, launcher)
        self._launcher, self._module, self._name = launcher, module, name
        return self

    if TYPE_CHECKING:

        def __call__(
            self,
            /,
            *arguments: object,
            total_threads: Size | None = None,
            groups: Size | None = None,
            group_size: Size | None = None,
            shared_bytes: int = 0,
            device: str | None = None,
            check: bool | None = None,
            guards: bool = True,
            time_limit: float | None = None,
            suppress: Sequence[str] | None = None,
            **named_arguments: object,
        ) -> None: ...

    @property
    def name(self) -> str:
        return self._name

    def info(self, device: str | None = None) -> KernelInfo:
        """The kernel's parameters, and its needs and limits on the device."""
        fields = self._launcher.info(_device_name(device))
        for key in ("parameters", "variables"):
            fields[key] = tuple(Parameter(**parameter) for parameter in fields[key])
        return KernelInfo(occupancy=Occupancy(**fields.pop("occupancy")), **fields)

    def occupancy(
        self, group_size: int, shared_bytes: int = 0, device: str | None = None
    ) -> Occupancy:
        """For groups of `group_size` threads that are each given `shared_bytes`."""
        return Occupancy(**self._launcher.occupancy(group_size, shared_bytes, _device_name(device)))

    def launch_config(self, total_threads: Size, device: str | None = None) -> LaunchConfig:
        """The sizes that a launch of `total_threads` with no `group_size` gets."""
        groups, group_size = self._launcher.launch_config(total_threads, _device_name(device))
        return LaunchConfig(groups=groups, group_size=group_size)

    def __reduce__(self) -> _pickles.Reduced:
        return _pickles.reduced("kernel", module=self._module, name=self._name)

    def __repr__(self) -> str:
        return f"<crosswarp.Kernel {self._name!r}>"


class _KernelWithStructs(Kernel):
    """Has a struct parameter that holds pointers. Other kernels' calls run no Python."""

    def __call__(self, /, *arguments: object, **named: Any) -> None:
        tree = self._module._structs[self._name]
        values, keywords = _structs.flattened(self._name, tree, arguments, named)
        super().__call__(*values, **cast(dict[str, Any], keywords))


class Module:
    """The kernels of one source, which `load` and `compile` return."""

    def __init__(self, source: _source.Source) -> None:
        self._native, headers = _core.compile(source)
        self._source = replace(source, headers=headers)
        self._launchers: dict[str, _core.Launcher] = {}
        self._structs: dict[str, _structs.Tree] = {}

    @property
    def kernel_names(self) -> list[str]:
        return self._native.kernel_names

    @property
    def variable_names(self) -> list[str]:
        return self._native.variable_names

    def variable(self, name: str) -> _core.Array:
        """A `__device__` or `__constant__` variable. Write it in place, through `np.asarray`."""
        return self._native.variable(_checks.text("a variable's name", name))

    def __getitem__(self, name: str) -> Kernel:
        """Takes one of `kernel_names`, or a template with its arguments: "scale<float, 4>"."""
        name = _checks.text("a kernel's name", name)
        self._launcher(name)
        return (_KernelWithStructs if name in self._structs else Kernel)(self, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.kernel_names)

    def __reduce__(self) -> _pickles.Reduced:
        source = dict(vars(self._source))
        if not source["strict"]:
            del source["strict"]
        if values := {name: _core.to_bytes(self.variable(name)) for name in self.variable_names}:
            return _pickles.reduced("module_with_variables", source=source, variables=values)
        return _pickles.reduced("module", **source)

    def __repr__(self) -> str:
        return f"<crosswarp.Module {os.fsdecode(self._source.name)!r}>"

    def _launcher(self, name: str) -> _core.Launcher:
        if name not in self._launchers:
            launcher = self._native.launcher(name)
            names = [parameter["name"] for parameter in launcher.parameters]
            if any("." in member for member in names):
                self._structs[name] = _structs.tree_of(names)
            self._launchers[name] = launcher
        return self._launchers[name]


def load(
    file: Path,
    *,
    language: str | None = None,
    defines: Mapping[str, str | float] | None = None,
    include_dirs: Iterable[Path] | None = None,
    constants: Mapping[Any, float] | None = None,
    math_mode: str = "safe",
    strict: bool = False,
) -> Module:
    """Reads a source file, which is CUDA if it ends in .cu or .cuh, or a bundle. See `compile`.

    Quoted includes are looked for beside it first. A bundle holds machine code: trust it as you
    would a shared library.
    """
    path = _checks.path("file", file)
    if language is None:
        language = "cuda" if path.endswith((b".cu", b".cuh")) else "metal"
    source = _source.Source(
        text=_read(path),
        name=path,
        directory=os.path.dirname(_source.absolute(path)),
        strict=_checks.flag("strict", strict),
        **_options(language, defines, include_dirs, constants, math_mode),
    )
    return Module(source)


def compile(
    source: str | bytes,
    *,
    language: str = "metal",
    defines: Mapping[str, str | float] | None = None,
    include_dirs: Iterable[Path] | None = None,
    constants: Mapping[Any, float] | None = None,
    math_mode: str = "safe",
    strict: bool = False,
) -> Module:
    """Checks a source. Each kernel's machine code is made, or read from the cache, on first launch.

    `language` is "metal" or "cuda". `defines` are macros. `constants` are Metal's function
    constants, by name or by index. `math_mode` is "safe", "relaxed" or "fast". With `strict`,
    Metal code that would fail on a Mac is a CompileError.
    """
    text = bytes(source) if isinstance(source, bytes) else _checks.text("source", source).encode()
    options = _options(language, defines, include_dirs, constants, math_mode)
    options["strict"] = _checks.flag("strict", strict)
    return Module(_source.Source(text=text, name=b"<source>", directory=b"", **options))


def _options(
    language: object, defines: object, include_dirs: object, constants: object, math_mode: object
) -> dict[str, Any]:
    return {
        "language": _source.checked_language(language),
        "defines": _source.checked_defines(defines),
        "include_dirs": _source.checked_include_dirs(include_dirs),
        "constants": _source.checked_constants(constants),
        "math_mode": _checks.text("math_mode", math_mode),
    }


def _read(path: bytes) -> bytes:
    problem = f"cannot read {os.fsdecode(path)!r}"
    text = bytearray()
    try:
        with open(path, "rb") as stream:
            while chunk := stream.read(1 << 20):
                text += chunk
                if len(text) > _MAX_SOURCE_BYTES:
                    raise LaunchError(f"{problem}: it has more than {_MAX_SOURCE_BYTES >> 20} MiB")
    except OSError as error:
        raise LaunchError(f"{problem}: {error.strerror}") from error
    return bytes(text)


def _device_name(device: object) -> str:
    return "" if device is None else _checks.text("device", device)
