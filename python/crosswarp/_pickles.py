"""What pickles call. Stored pickles hold this module's name and `restore`, so both stay for ever.

A pickle holds only built-in types. A change to what it holds takes a new version, and `restore`
goes on reading the old ones.
"""

from collections.abc import Callable
from typing import Any

from crosswarp._errors import Error

VERSION = 1

Reduced = tuple[Callable[..., Any], tuple[Any, ...]]


def reduced(kind: str, **fields: Any) -> Reduced:
    return restore, (VERSION, kind, fields)


def restore(version: int, kind: str, fields: dict[str, Any]) -> Any:
    from crosswarp import _body_kernel, _core, _module, _scatter, _source

    if version == 1:
        match kind:
            case "array":
                return _core.from_bytes(fields["data"], fields["shape"], fields["dtype"])
            case "metal_kernel":
                return _body_kernel.BodyKernel("metal", fields)
            case "cuda_kernel":
                return _body_kernel.BodyKernel("cuda", fields)
            case "module":
                return _module.Module(_source.Source(**fields))
            case "module_with_variables":
                module = _module.Module(_source.Source(**fields["source"]))
                for name, data in fields["variables"].items():
                    _core.assign_bytes(module.variable(name), data)
                return module
            case "scatter_plan":
                return _scatter.ScatterPlan(fields["refs"], fields["bins"])
            case "kernel":
                return fields["module"][fields["name"]]
    raise Error(
        f"this pickle ({kind}, format {version}) is from a newer Crosswarp than {_core.version}; "
        "upgrade to open it"
    )
