"""What libraries ask before they choose a kernel, and what they do with the answers."""

import copy
import pickle

import crosswarp as cw
import mlx.core as mx
import pytest

from tests.mlx.support import square


def test_every_spelling_of_the_gate_is_open():
    device = mx.default_device()
    assert mx.metal.is_available()
    assert mx.is_available(mx.gpu)
    assert mx.device_count(mx.gpu) == 1
    assert isinstance(device, mx.Device)
    assert "gpu" in str(device)
    for gpu in (mx.gpu, mx.DeviceType.gpu, mx.Device(mx.gpu), mx.Device(type=mx.gpu, index=0)):
        assert (device == gpu, gpu == device, device.type == gpu) == (True, True, True)
        assert (device != gpu, gpu != device) == (False, False)
    for cpu in (mx.cpu, mx.Device(mx.cpu)):
        assert (device == cpu, cpu == device, mx.gpu == cpu, cpu == mx.gpu) == (False,) * 4
        assert (device != cpu, cpu != device) == (True, True)
    assert {mx.cpu: "cpu", mx.gpu: "gpu"}[device.type] == device.type.name == "gpu"


def test_the_gpu_can_be_copied_and_pickled():
    assert copy.deepcopy(mx.gpu) is pickle.loads(pickle.dumps(mx.gpu)) is mx.gpu


def test_the_gpu_has_a_macs_memory_figures():
    for info in (mx.device_info(), mx.device_info(mx.gpu), mx.metal.device_info()):
        assert 0 < info["max_recommended_working_set_size"] < info["memory_size"]
        assert {"architecture", "device_name", "max_buffer_length", "resource_limit"} <= set(info)
    previous = mx.set_wired_limit(info["max_recommended_working_set_size"])
    mx.set_wired_limit(previous)
    assert "memory_size" not in mx.device_info(mx.cpu)


STREAMS = {
    "device": lambda device: device,
    "default": lambda device: mx.default_stream(device),
    "new": lambda device: mx.new_stream(device),
    "thread_local": lambda device: mx.new_thread_local_stream(device),
}


@pytest.mark.parametrize("make", STREAMS.values(), ids=STREAMS)
def test_a_gpu_stream_takes_operations_and_kernels(make):
    stream, x = make(mx.default_device()), mx.array([3.0, 4.0])
    assert getattr(stream, "device", stream) == mx.gpu
    assert square(mx.add(x, 1, stream=stream), stream=stream).tolist() == [16, 25]
    with mx.stream(stream):
        assert mx.default_device() == mx.gpu
        assert square(mx.fast.rms_norm(x * 0 + 2, None, 0)).tolist() == [1, 1]
    mx.synchronize(stream)


@pytest.mark.parametrize("make", STREAMS.values(), ids=STREAMS)
def test_a_cpu_stream_closes_the_gate_and_takes_no_kernel(make):
    stream = make(mx.cpu)
    with mx.stream(stream):
        assert mx.default_device() == mx.cpu
        assert square(mx.array([3.0])).tolist() == [9]  # It goes to the GPU's stream.
        with mx.stream(mx.gpu):
            assert mx.default_device() == mx.gpu
        assert mx.default_device() != mx.gpu
    assert mx.default_device() == mx.gpu
    with pytest.raises(cw.LaunchError, match="Only supports the GPU"):
        square(mx.ones(2), stream=stream)


def test_the_default_device_can_be_set_and_restored():
    before = mx.default_device()
    mx.set_default_device(mx.cpu)
    during = mx.default_device()
    mx.set_default_device(before)
    assert (during, mx.default_device()) == (mx.cpu, mx.gpu)
    with pytest.raises(TypeError):
        mx.set_default_device("cpu")
    assert mx.default_device() == mx.gpu
