"""Facts about devices and kernels."""

from dataclasses import dataclass
from typing import Literal

from crosswarp import _core


@dataclass(frozen=True, kw_only=True)
class DeviceInfo:
    """A device and its limits. `name` is what `device=` takes."""

    name: str
    model: str
    compute_units: int
    warp_size: int
    max_group_size: int
    max_threads_per_axis: int
    max_shared_bytes: int
    max_private_bytes: int
    memory_bytes: int


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """A parameter that the caller supplies. `dtype` is None for a struct."""

    name: str
    type: str
    kind: Literal["array", "value", "group_memory"]
    dtype: str | None
    components: int
    element_bytes: int
    alignment: int
    written: bool


@dataclass(frozen=True, kw_only=True)
class Occupancy:
    """How many groups of one size a device runs at once. A launch may always have more."""

    groups_per_unit: int
    resident_groups: int
    fraction: float


@dataclass(frozen=True, kw_only=True)
class KernelInfo:
    """A kernel's parameters, and its needs and limits on one device."""

    name: str
    language: Literal["metal", "cuda"]
    parameters: tuple[Parameter, ...]
    variables: tuple[Parameter, ...]
    max_group_size: int
    best_group_size: int
    shared_bytes: int
    private_bytes: int
    registers: int
    occupancy: Occupancy


@dataclass(frozen=True, kw_only=True)
class LaunchConfig:
    """Sizes for a launch, on three axes."""

    groups: tuple[int, int, int]
    group_size: tuple[int, int, int]


def devices() -> list[DeviceInfo]:
    """The devices present, the best one first."""
    return [DeviceInfo(**fields) for fields in _core.devices()]
