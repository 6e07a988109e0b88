"""Replaces MLX's attributes."""

from collections.abc import Callable
from typing import Any


def replace(owner: object, *replacements: Callable[..., Any]) -> None:
    """Puts each in place of the attribute of its name, whose documentation it takes."""
    for replacement in replacements:
        replacement.__doc__ = getattr(owner, replacement.__name__).__doc__
        setattr(owner, replacement.__name__, replacement)
