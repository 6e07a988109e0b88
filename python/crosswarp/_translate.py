"""CUDA source as Metal source."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from crosswarp import _checks, _core, _source


def translate(
    source: str | bytes | os.PathLike[Any],
    to: str = "metal",
    *,
    kernels: Iterable[str] | None = None,
    defines: Mapping[str, str | float] | None = None,
    include_dirs: Iterable[str | bytes | os.PathLike[Any]] | None = None,
    narrow_double: bool = False,
) -> str:
    """Gives CUDA's kernels as one Metal file that stands alone, and that has passed strict mode.

    `source` is the code, or a `pathlib.Path` to it. `kernels` are names such as "scale<float, 4>";
    the default is all. What Metal cannot express is a CompileError, with its line and a remedy.
    `narrow_double` makes each `double` a `float`, in place of refusing it.
    """
    if _checks.text("to", to) != "metal":
        _checks.refuse("to", "'metal'", to)
    text = name = b""
    if isinstance(source, os.PathLike):
        name = _checks.path("source", source)
    else:
        text = source if isinstance(source, bytes) else _checks.text("source", source).encode()
    given = _source.Source(
        text=bytes(text),
        name=name,
        directory=b"",
        language="cuda",
        defines=_source.checked_defines(defines),
        include_dirs=_source.checked_include_dirs(include_dirs),
        constants={},
        math_mode="safe",
    )
    names = [
        _checks.text("each of kernels", each)
        for each in _checks.items("kernels", () if kernels is None else kernels)
    ]
    narrows = _checks.flag("narrow_double", narrow_double)
    # A comment may be in another encoding.
    return _core.translate(given, bool(name), names, narrows).decode(errors="replace")
