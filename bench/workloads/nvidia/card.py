"""The first NVIDIA card, through its driver alone: what the peers and the clock need."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_size_t, c_uint64, c_void_p

from bench.harness.job import BenchError, sized

LEGACY_STREAM = c_void_p(1)


class Card:
    """Leaves the card's primary context current on this thread."""

    def __init__(self) -> None:
        try:
            self._driver = ctypes.CDLL("libcuda.so.1")
        except OSError:
            raise BenchError("there is no NVIDIA driver") from None
        self.call("cuInit", 0)
        device, context = c_int(), c_void_p()
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxPushCurrent_v2", context)
        name, major, minor = ctypes.create_string_buffer(256), c_int(), c_int()
        self.call("cuDeviceGetName", name, len(name), device)
        self.call("cuDeviceGetAttribute", byref(major), 75, device)
        self.call("cuDeviceGetAttribute", byref(minor), 76, device)
        self.model = name.value.decode()
        self.architecture = f"sm_{major.value}{minor.value}"
        self.is_stand_in = hasattr(self._driver, "stand_in_fail")

    def call(self, function: str, *arguments: object) -> None:
        if error := getattr(self._driver, function)(*arguments):
            raise BenchError(f"{function} gave the driver's error {error}")

    def new(self, function: str, flags: int) -> c_void_p:
        """A stream or an event."""
        handle = c_void_p()
        self.call(function, byref(handle), flags)
        return handle

    def allocate(self, size: int) -> c_uint64:
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(size))
        return address

    def free(self, address: c_uint64) -> None:
        self.call("cuCtxSynchronize")
        self.call("cuMemFree_v2", address)

    def copy(self, way: str, to: object, source: object, size: int, stream: c_void_p) -> None:
        """Queues a copy. `way` is HtoD, DtoH or DtoD."""
        self.call(f"cuMemcpy{way}Async_v2", to, source, c_size_t(size), stream)

    def wait(self, stream: c_void_p = LEGACY_STREAM) -> None:
        self.call("cuStreamSynchronize", stream)


class Clock:
    """Times work on any blocking stream, with events on the legacy default stream."""

    BALLAST_BYTES = sized(1 << 30, 1 << 10)

    def __init__(self, card: Card) -> None:
        self._card = card
        self._start, self._end = card.new("cuEventCreate", 0), card.new("cuEventCreate", 0)
        self._ballast = card.allocate(self.BALLAST_BYTES)

    def seconds_for(self, queue: Callable[[], object], times: int) -> float:
        """For one of `times` runs. The card is kept busy while the host queues them."""
        card = self._card
        for _ in range(4):
            card.call(
                "cuMemsetD8Async", self._ballast, 0, c_size_t(self.BALLAST_BYTES), LEGACY_STREAM
            )
        card.call("cuEventRecord", self._start, LEGACY_STREAM)
        for _ in range(times):
            queue()
        card.call("cuEventRecord", self._end, LEGACY_STREAM)
        card.wait()
        milliseconds = c_float()
        card.call("cuEventElapsedTime", byref(milliseconds), self._start, self._end)
        return milliseconds.value / 1000 / times


@functools.cache
def the_card() -> Card:
    return Card()


@functools.cache
def the_clock() -> Clock:
    return Clock(the_card())
