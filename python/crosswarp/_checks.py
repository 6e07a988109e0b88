"""Checks of the arguments that make modules and kernels."""

import os
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from crosswarp._errors import LaunchError


def describe(value: object) -> str:
    """A few words on any object, for a message."""
    kind = type(value).__name__
    try:
        if not isinstance(value, type) and hasattr(value, "dtype") and hasattr(value, "shape"):
            words = f"{kind} of {value.dtype} with shape {tuple(value.shape)}"
        else:
            words = reprlib.repr(value)
    except Exception:
        words = f"an object of type {kind}"
    return words.encode(errors="backslashreplace").decode()


def refuse(what: str, expected: str, value: object) -> NoReturn:
    raise LaunchError(f"{what} expects {expected}, but got {describe(value)}")


def text(what: str, value: object) -> str:
    if not isinstance(value, str):
        refuse(what, "a string", value)
    try:
        return str.encode(value).decode()
    except UnicodeEncodeError:
        refuse(what, "valid Unicode", value)


def path(what: str, value: Any) -> bytes:
    try:
        encoded = os.fsencode(value)
    except (TypeError, ValueError):
        refuse(what, "a path", value)
    if b"\0" in encoded:
        refuse(what, "a path with no NUL in it", value)
    return encoded


def items(what: str, value: object) -> list[Any]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        refuse(what, "a list", value)
    return list(value)


def mapping(what: str, value: object) -> Mapping[Any, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        refuse(what, "a dict", value)
    return value


def flag(what: str, value: object) -> bool:
    try:
        return bool(value)
    except (TypeError, ValueError, RuntimeError):
        refuse(what, "True or False", value)
