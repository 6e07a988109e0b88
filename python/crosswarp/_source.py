"""All that a module is made from, in the types that the extension and pickles take."""

import os
from dataclasses import dataclass

from crosswarp import _checks
from crosswarp._interop import number_of


@dataclass(frozen=True, kw_only=True)
class Source:
    text: bytes
    name: bytes  # For messages.
    directory: bytes  # Absolute, or empty for a source that is no file.
    language: str
    defines: dict[str, str]
    include_dirs: list[bytes]  # Absolute.
    constants: dict[str, complex]
    math_mode: str
    strict: bool = False
    headers: dict[bytes, bytes] | None = None  # By path. If given, no file is read.


def absolute(path: bytes) -> bytes:
    """Unlike `os.path.abspath`, this keeps `..`, whose meaning depends on links."""
    try:
        return path if os.path.isabs(path) else os.path.join(os.getcwdb(), path)
    except OSError:
        _checks.refuse("with no working directory, a path", "to be absolute", os.fsdecode(path))


def checked_language(language: object) -> str:
    name = _checks.text("language", language)
    if name not in ("metal", "cuda"):
        _checks.refuse("language", "'metal' or 'cuda'", language)
    return name


def checked_defines(defines: object) -> dict[str, str]:
    return {
        _checks.text("each name in defines", name): _macro_text(f"defines[{name!r}]", value)
        for name, value in _checks.mapping("defines", defines).items()
    }


def checked_include_dirs(folders: object) -> list[bytes]:
    return [
        absolute(_checks.path("each of include_dirs", folder))
        for folder in _checks.items("include_dirs", () if folders is None else folders)
    ]


def checked_constants(constants: object) -> dict[str, complex]:
    checked = {}
    for key, value in _checks.mapping("constants", constants).items():
        name = str(key) if type(key) is int else _checks.text("each name in constants", key)
        number = number_of(value)
        if number is None:
            _checks.refuse(f"constants[{key!r}]", "a number or a bool", value)
        checked[name] = number
    return checked


def _macro_text(what: str, value: object) -> str:
    if isinstance(value, str):
        return _checks.text(what, value)
    number = number_of(value)
    if isinstance(number, int) and number.bit_length() <= 64:
        return str(int(number))
    if not isinstance(number, float):
        _checks.refuse(what, "a string, a float, a 64-bit integer or a bool", value)
    return {"inf": "INFINITY", "-inf": "-INFINITY", "nan": "NAN"}.get(repr(number), repr(number))
