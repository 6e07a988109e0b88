"""Runs Metal and CUDA kernels unchanged on NumPy, PyTorch and MLX arrays."""

from crosswarp import _core
from crosswarp._body_kernel import BodyKernel, cuda_kernel, metal_kernel
from crosswarp._cards import synchronize, to_device
from crosswarp._core import Array
from crosswarp._errors import CompileError, Error, KernelFault, LaunchError
from crosswarp._info import DeviceInfo, KernelInfo, LaunchConfig, Occupancy, Parameter, devices
from crosswarp._module import Kernel, Module, compile, load

__version__: str = _core.version

__all__ = [
    "Array",
    "BodyKernel",
    "CompileError",
    "DeviceInfo",
    "Error",
    "Kernel",
    "KernelFault",
    "KernelInfo",
    "LaunchConfig",
    "LaunchError",
    "Module",
    "Occupancy",
    "Parameter",
    "compile",
    "cuda_kernel",
    "devices",
    "load",
    "metal_kernel",
    "synchronize",
    "to_device",
]

# Tracebacks and pickles then give the public names, which stay when files move.
for _name in __all__:
    globals()[_name].__module__ = __name__
del _name
