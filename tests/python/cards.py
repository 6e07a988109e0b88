"""A strict library of arrays on a card, made of the driver's own calls.

Like PyTorch and CuPy, it has a current stream, which here does not block on the default one. On the
stand-in driver its work runs as late as it may, so a missing order gives a wrong value.
"""

import ctypes
import sys
from contextlib import nullcontext
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_uint8, c_uint64, c_void_p
from types import SimpleNamespace

import numpy as np

from bench.workloads.nvidia.card import the_card

CUDA = 2
NON_BLOCKING = 1
Deleter = ctypes.CFUNCTYPE(None, c_void_p)


class Managed(ctypes.Structure):
    """DLPack's DLManagedTensor."""

    _fields_ = (
        ("data", c_uint64),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("dtype", c_uint8 * 4),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("context", c_void_p),
        ("deleter", c_void_p),
    )


def _api(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


new_capsule = _api("PyCapsule_New", ctypes.py_object, c_void_p, c_char_p, c_void_p)
capsule_pointer = _api("PyCapsule_GetPointer", c_void_p, ctypes.py_object, c_char_p)
rename_capsule = _api("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, c_char_p)
FRESH, USED = b"dltensor", b"used_dltensor"
INT32 = (0, 32, 1, 0)


class Library:
    def __init__(self, on_default_stream=False):
        self.card = the_card()
        self.stream = (
            c_void_p() if on_default_stream else self.card.new("cuStreamCreate", NON_BLOCKING)
        )
        self.loans = 0

    def full(self, count, value):
        array = Array(self, self.card.allocate(4 * count).value, count)
        array.fill(value)
        return array

    def from_dlpack(self, producer):
        assert producer.__dlpack_device__() == (CUDA, 0)
        capsule = producer.__dlpack__(stream=self.stream.value or 1)
        tensor = Managed.from_address(capsule_pointer(capsule, FRESH))
        rename_capsule(capsule, USED)
        assert (tuple(tensor.device), tuple(tensor.dtype), tensor.ndim) == ((CUDA, 0), INT32, 1)
        array = Array(self, tensor.data + tensor.byte_offset, tensor.shape[0])
        array.give_back = lambda: Deleter(tensor.deleter)(ctypes.addressof(tensor))
        return array

    def pose_as_cupy(self, monkeypatch):
        """Has the part of CuPy's interface that Crosswarp uses."""
        cuda = SimpleNamespace(
            Device=nullcontext,
            get_current_stream=lambda: SimpleNamespace(ptr=self.stream.value or 0),
        )
        cupy = SimpleNamespace(ndarray=Array, cuda=cuda, from_dlpack=self.from_dlpack)
        monkeypatch.setitem(sys.modules, "cupy", cupy)


class Array:
    """A row of int32."""

    dtype = np.dtype(np.int32)
    itemsize = 4
    device = SimpleNamespace(id=0)

    def __init__(self, library, address, count, step=1):
        self.library, self.address = library, address
        self.shape, self.strides = (count,), (4 * step,)
        self._kept = []

    def fill(self, value):
        self.library.card.call(
            "cuMemsetD32Async",
            c_uint64(self.address),
            value,
            c_size_t(self.shape[0]),
            self.library.stream,
        )

    def start_reading(self):
        """Queues a copy to the host, and returns what waits for it and gives the values."""
        card, stream = self.library.card, self.library.stream
        host = np.zeros(self.shape, np.int32)
        card.copy("DtoH", c_void_p(host.ctypes.data), c_uint64(self.address), host.nbytes, stream)
        return lambda: card.wait(stream) or host.tolist()

    def tolist(self):
        return self.start_reading()()

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, *, stream):
        library, card = self.library, self.library.card
        assert type(stream) is int
        assert stream == -1 or stream >= 1
        if stream != -1:
            event = card.new("cuEventCreate", 0)
            card.call("cuEventRecord", event, library.stream)
            card.call("cuStreamWaitEvent", c_void_p(stream), event, 0)

        def end_loan(_):
            library.loans -= 1

        deleter = Deleter(end_loan)
        step = self.strides[0] % 2**64 // 4  # As in CuPy releases that divide it unsigned.
        shape, strides = (c_int64 * 1)(*self.shape), (c_int64 * 1)(step)
        tensor = Managed(
            self.address,
            (CUDA, 0),
            1,
            INT32,
            shape,
            strides,
            0,
            None,
            ctypes.cast(deleter, c_void_p),
        )
        self._kept.append((tensor, deleter))
        library.loans += 1
        return new_capsule(ctypes.addressof(tensor), FRESH, None)
