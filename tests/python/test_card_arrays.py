"""Arrays on an NVIDIA card. Without one, these run in a new process on the stand-in driver."""

import os
import pickle
import shutil
import subprocess
import sys
import textwrap

import crosswarp as cw
import numpy as np
import pytest

from tests.cli.command import BUILD_DIR, ROOT, Command, with_stand_in_driver
from tests.python.cards import Array, Library
from tests.python.kernels import FILE, copied, kernel

HAS_CARD = cw.devices()[0].name != "cpu"
on_card = pytest.mark.skipif(
    not HAS_CARD, reason="no card; they run on the stand-in driver instead"
)


def copy(source, target, **options):
    kernel("copy<int>")(source, target, total_threads=target.shape[0], **options)


@pytest.mark.skipif(HAS_CARD, reason="there is a card")
def test_these_tests_pass_on_the_stand_in_driver():
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "--quiet", __file__, "-k", "not stand_in_driver"],
        env=with_stand_in_driver(CROSSWARP_DEVICE="cuda"),
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "no card" not in run.stdout


@pytest.mark.skipif(HAS_CARD, reason="there is a card")
def test_asking_for_an_absent_card_says_why():
    with pytest.raises(cw.LaunchError, match=r"(?s)no device 'cuda'.*driver"):
        cw.to_device([1], "cuda")


@on_card
def test_our_own_array_is_read_only_through_copies():
    host = np.arange(6, dtype=np.float16).reshape(2, 3)
    array = cw.to_device(host.T, "cuda")
    assert (array.device, array.__dlpack_device__()) == ("cuda:0", (2, 0))
    assert array.tolist() == np.asarray(array).tolist() == host.T.tolist()
    assert np.from_dlpack(array, device="cpu").tolist() == host.T.tolist()
    assert pickle.loads(pickle.dumps(array)).tolist() == host.T.tolist()
    assert repr(array).endswith("dtype=float16, device=cuda:0)")
    with pytest.raises(BufferError, match="on a card"):
        memoryview(array)
    with pytest.raises(ValueError, match="only have a copy"):
        np.asarray(array, copy=False)
    with pytest.raises(cw.LaunchError, match="stream"):
        array.__dlpack__(stream=-2)


@on_card
def test_results_stay_with_the_arrays():
    host = np.arange(40, dtype=np.int32)
    assert type(copied(host, device="cuda")) is np.ndarray
    scale = cw.metal_kernel("scale", ["factor", "x"], ["y"], "y[0] = x[3] * factor[0];")
    (y,) = scale(
        inputs=[np.int32([5]), cw.to_device(host, "cuda")],
        grid=1,
        threadgroup=1,
        output_shapes=[(1,)],
        output_dtypes=["int32"],
    )
    assert (y.device, y.tolist()) == ("cuda:0", [15])


@on_card
@pytest.mark.parametrize("as_cupy", [False, True])
@pytest.mark.parametrize("on_default_stream", [False, True])
def test_a_kernel_is_ordered_with_the_producers_stream(as_cupy, on_default_stream, monkeypatch):
    library = Library(on_default_stream)
    if as_cupy:
        library.pose_as_cupy(monkeypatch)
    source, target = library.full(3, 7), library.full(6, 1)
    copy(source, Array(library, target.address, 3, step=2))
    source.fill(0)
    assert library.loans == 0
    assert target.tolist() == [7, 1, 7, 1, 7, 1]


@on_card
@pytest.mark.parametrize("as_cupy", [False, True])
@pytest.mark.parametrize("on_default_stream", [False, True])
def test_a_result_is_ready_for_its_consumer_and_outlasts_its_work(
    as_cupy, on_default_stream, monkeypatch
):
    library = Library(on_default_stream)
    if as_cupy:
        library.pose_as_cupy(monkeypatch)
    result = copied(library.full(20, 9))
    assert isinstance(result, Array if as_cupy else cw.Array)
    if not as_cupy:
        result = library.from_dlpack(result)
    values = result.start_reading()
    result.give_back()
    cw.synchronize()
    assert values() == [9] * 20


@on_card
def test_a_reversed_cupy_array_keeps_its_stride(monkeypatch):
    library = Library()
    library.pose_as_cupy(monkeypatch)
    target = library.full(3, 0)
    copy(np.int32([7, 8, 9]), Array(library, target.address + 8, 3, step=-1))
    assert target.tolist() == [9, 8, 7]


@on_card
def test_memory_that_is_not_where_its_producer_says_is_refused():
    host = np.zeros(4, np.int32)
    library = Library()
    with pytest.raises(cw.LaunchError, match="not all in the memory of cuda:0"):
        copy(host, Array(library, host.ctypes.data, 4))
    assert library.loans == 0


@on_card
def test_a_bundle_runs_on_strided_arrays_without_the_compiler(tmp_path):
    if os.environ.get("CROSSWARP_DEVICE", "cpu") == "cpu":
        pytest.skip("it needs CROSSWARP_DEVICE=cuda, as cards are hidden from new processes")
    Command().output(
        f"compile {FILE} --kernel 'copy<int>' --target sm_75 -o copy.cwb", cwd=tmp_path
    )
    runtime = shutil.copy(BUILD_DIR / "lib/libcrosswarp.so", tmp_path)
    script = f"""
        import crosswarp as cw, numpy as np
        from tests.python.cards import Array, Library
        library = Library()
        target = library.full(6, 1)
        every_other = Array(library, target.address, 3, step=2)
        copy = cw.load({str(tmp_path / "copy.cwb")!r})["copy<int>"]
        copy(np.int32([7, 8, 9]), every_other, total_threads=3)
        print(target.tolist(), "crosswarp-compiler" in open("/proc/self/maps").read())"""
    paths = os.pathsep.join([str(BUILD_DIR / "python"), *sys.path])
    variables = {"LD_PRELOAD": runtime, "CROSSWARP_CACHE_DIR": str(tmp_path), "PYTHONPATH": paths}
    printed = subprocess.check_output(
        [sys.executable, "-c", textwrap.dedent(script)], env=os.environ | variables, text=True
    )
    assert printed == "[7, 1, 8, 1, 9, 1] False\n"


@on_card
def test_pytorch_tensors_go_in_and_out_on_any_stream():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        with torch.cuda.stream(stream):
            x = torch.arange(1 << 24, dtype=torch.int32, device="cuda") + 1
            y = torch.zeros(2 << 24, dtype=torch.int32, device="cuda")
            copy(x, y[::2])
            result = copied(y)
            assert result.device == y.device
            assert torch.equal(result[::2], x)
            assert not result[1::2].any()


@on_card
def test_cupy_arrays_go_in_and_out_on_any_stream():
    cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
    for stream in (cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)):
        with stream:
            x = cupy.arange(1 << 24, dtype=cupy.int32) + 1
            y = cupy.zeros(2 << 24, dtype=cupy.int32)
            copy(x, y[::2])
            result = copied(y)
            assert isinstance(result, cupy.ndarray)
            assert (result[::2] == x).all()
            assert (copied(x[::-1]) == x[::-1]).all()
            assert not result[1::2].any()
