"""Runs Metal and CUDA kernels unchanged on NumPy, PyTorch and MLX arrays."""

from crosswarp import _core, _functions, _workers
from crosswarp import image as image
from crosswarp._body_kernel import BodyKernel, cuda_kernel, metal_kernel
from crosswarp._cards import synchronize, to_device
from crosswarp._core import Array
from crosswarp._errors import CompileError, Error, Finding, KernelFault, KernelWarning, LaunchError
from crosswarp._expression import Expression
from crosswarp._functions import *  # noqa: F403
from crosswarp._info import DeviceInfo, KernelInfo, LaunchConfig, Occupancy, Parameter, devices
from crosswarp._module import Kernel, Module, compile, load
from crosswarp._operations import asarray, index_map, map, map_reduce
from crosswarp._scatter import ScatterPlan, gather, scatter_add, scatter_max, scatter_min
from crosswarp._translate import translate

_workers.share_cores()

__version__: str = _core.version

__all__ = [
    "Array",
    "BodyKernel",
    "CompileError",
    "DeviceInfo",
    "Error",
    "Expression",
    "Finding",
    "Kernel",
    "KernelFault",
    "KernelInfo",
    "KernelWarning",
    "LaunchConfig",
    "LaunchError",
    "Module",
    "Occupancy",
    "Parameter",
    "ScatterPlan",
    "asarray",
    "compile",
    "cuda_kernel",
    "devices",
    "gather",
    "index_map",
    "load",
    "map",
    "map_reduce",
    "metal_kernel",
    "scatter_add",
    "scatter_max",
    "scatter_min",
    "synchronize",
    "to_device",
    "translate",
]

__all__ += _functions.__all__

# Tracebacks and pickles then give the public names, which stay when files move.
for _name in __all__:
    globals()[_name].__module__ = __name__
del _name
