"""Structs that hold pointers. A kernel has a parameter for each member, such as "A.width"."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from crosswarp import _checks
from crosswarp._errors import LaunchError

# Each name leads to its members, or to None if it is a parameter.
Tree = dict[str, "Tree | None"]

_STEP = re.compile(r"\.[^.\[]*|\[\d+\]|^[^.\[]*")


def tree_of(names: Iterable[str]) -> Tree:
    """Keys are whole paths: {"A": {"A.width": None, "A.rows": {"A.rows[0]": None}}}."""
    root: Tree = {}
    for name in names:
        level: Any = root
        for step in list(_STEP.finditer(name))[:-1]:
            level = level.setdefault(name[: step.end()], {})
        level[name] = None
    return root


def flattened(
    kernel: str, tree: Tree, positional: tuple[object, ...], named: dict[str, object]
) -> tuple[list[object], dict[str, object]]:
    """The same call, with each dict or tuple that stands for a struct replaced by its members."""
    values: list[object] = []
    rest = list(positional)
    for name, members in tree.items():
        if members and rest and isinstance(rest[0], tuple | Mapping):
            values += [value for _, value in _members(kernel, name, members, rest.pop(0))]
        else:
            count = _count(members)
            values += rest[:count]
            del rest[:count]
    keywords: dict[str, object] = {}
    for name, given in named.items():
        for path, value in _members(kernel, name, tree.get(name), given):
            if path in keywords:
                raise LaunchError(f"kernel '{kernel}': parameter '{path}' was given twice")
            keywords[path] = value
    return values + rest, keywords


def _count(members: Tree | None) -> int:
    return 1 if members is None else sum(map(_count, members.values()))


def _members(
    kernel: str, path: str, members: Tree | None, given: Any
) -> Iterator[tuple[str, object]]:
    if members is None:
        yield path, given
        return
    keys = [member.removeprefix(path).removeprefix(".") for member in members]
    if hasattr(given, "_asdict"):
        given = given._asdict()
    if isinstance(given, Mapping) and set(given) == set(keys):
        given = [given[key] for key in keys]
    if not isinstance(given, tuple | list) or len(given) != len(keys):
        expected = f"a dict or tuple of its members ({', '.join(keys)})"
        _checks.refuse(f"kernel '{kernel}': the struct '{path}'", expected, given)
    for (member, inner), value in zip(members.items(), given, strict=True):
        yield from _members(kernel, member, inner, value)
