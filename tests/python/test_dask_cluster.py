"""A real cluster of worker processes, on the loopback interface."""

import os
import signal
import time
import uuid

import crosswarp as cw
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def client(folder):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": folder}
    with pytest.MonkeyPatch.context() as environment:
        environment.delenv("CROSSWARP_THREADS", raising=False)
        environment.setenv("CROSSWARP_CACHE_DIR", str(folder / "cache"))
        with (
            LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
            Client(cluster) as client,
        ):
            yield client


# Functions for the workers are local ones, which are pickled by value.
def test_any_kernel_runs_in_map_blocks_on_one_thread_and_compiles_once(client, folder):
    body = f"// {uuid.uuid4()}\nuint i = thread_position_in_grid.x; y[i] = 3 * x[i];"
    kernel = cw.metal_kernel("thrice", ["x"], ["y"], body)
    cache = folder / "cache"

    def thrice(block):
        block.flags.writeable = False
        outputs = {"output_shapes": [block.shape], "output_dtypes": [block.dtype]}
        return kernel(inputs=[block], grid=block.size, threadgroup=64, **outputs)[0]

    def run(first):
        x = da.arange(first, first + 64 * 1024, chunks=1024, dtype=np.int32)
        result = x.map_blocks(thrice, meta=x._meta).compute()
        np.testing.assert_array_equal(result, 3 * np.arange(first, first + x.size))

    client.run(thrice, np.zeros(1024, np.int32))
    stored = [path for path in cache.rglob("*") if path.is_file()]
    assert stored
    # With the disk cache emptied, compiling again would show as a new file.
    for path in stored:
        path.unlink()
    run(0)
    assert not [path for path in cache.rglob("*") if path.is_file()]
    assert list(client.run(lambda: cw.devices()[-1].compute_units).values()) == [1, 1]


def test_work_survives_a_worker_that_is_killed_midway(client, folder):
    count, started, killed = 400_000, folder / "started", folder / "killed"

    def hold_up_one_block(block):
        if block[0] == count // 2 and not killed.exists():
            (folder / "pid").write_text(str(os.getpid()))
            started.touch()
            while not killed.exists():
                time.sleep(0.01)
        return block

    x = da.arange(count, chunks=count // 16, dtype=np.int32)
    x = x.map_blocks(hold_up_one_block, meta=x._meta)
    refs = cw.map("x % 1000", x=x)
    steps = cw.index_map("x(i + 1) - x(i)", edge="wrap", x=x)
    sums = cw.scatter_add(da.zeros(1000, np.int32, chunks=600), refs, steps)
    futures = client.compute([sums, cw.map_reduce("g", "argmin", g=cw.gather(sums, refs))])

    deadline = time.monotonic() + 120
    while not started.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    victim = int((folder / "pid").read_text())
    assert victim in [nanny.pid for nanny in client.cluster.workers.values()]
    os.kill(victim, signal.SIGKILL)
    killed.touch()

    expected = np.full(1000, count // 1000)
    expected[-1] -= count
    np.testing.assert_array_equal(futures[0].result(120), expected)
    assert futures[1].result(120) == 999
