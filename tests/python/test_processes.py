"""Threads, signals, fork, exit and other libraries. Each case has an interpreter of its own."""

import pytest

from tests.python.kernels import run_python

COMPILE_FOR_EVER = """
    import itertools, threading, time
    compiled = threading.Event()
    def compile_for_ever():
        for n in itertools.count():
            source = f"kernel void k(device float* x) {{ *x = {n}; }}"
            cw.compile(source)["k"](np.zeros(1, "f4"), total_threads=1)
            compiled.set()
    threading.Thread(target=compile_for_ever, daemon=True).start()
    compiled.wait()
"""


def test_no_array_library_is_imported():
    before = "import crosswarp, sys; print({'numpy', 'torch', 'mlx', 'ml_dtypes'} & {*sys.modules})"
    assert run_python("", before) == "set()"


def test_other_threads_run_during_a_launch():
    script = """
        import threading
        flags = np.zeros(2, np.uint32)
        def release():
            while not flags[0]: pass
            flags[1] = 1
        threading.Thread(target=release).start()
        module["spin"](flags, 2**63, total_threads=1)
        print(flags)
    """
    assert run_python(script) == "[1 1]"


def test_ctrl_c_stops_a_launch_and_its_handler_may_launch():
    script = """
        import os, signal, threading
        flags, x = np.zeros(2, np.uint32), np.ones(100_000, "f4")
        def interrupt():
            while not flags[0]: pass
            os.kill(os.getpid(), signal.SIGINT)
        def handle(*_):
            module["scale"](x, 2, total_threads=x.size)
            raise KeyboardInterrupt
        signal.signal(signal.SIGINT, handle)
        threading.Thread(target=interrupt).start()
        try:
            module["spin"](flags, 1000, total_threads=2**31)
        except KeyboardInterrupt:
            module["scale"](x, 3, total_threads=x.size)
            print(set(x.tolist()))
    """
    assert run_python(script) == "{6.0}"


def test_children_are_forked_while_a_thread_compiles(tmp_path):
    script = """
    import multiprocessing, warnings
    warnings.simplefilter("ignore", DeprecationWarning)
    def work(kernel, n):
        x = np.zeros(1 << 20, "f4")
        kernel(n, x, total_threads=x.size)
        module["scale"](x, 2, total_threads=x.size)
        return x.mean().item()
    fill = module["fill<float>"]
    fill(1, np.zeros(1 << 20, "f4"), total_threads=1 << 20)
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        print(pool.starmap(work, [(fill, n) for n in range(4)], chunksize=1))
    """
    printed = run_python(COMPILE_FOR_EVER + script, CROSSWARP_CACHE_DIR=str(tmp_path))
    assert printed == "[0.0, 2.0, 4.0, 6.0]"


@pytest.mark.parametrize("delay", [0, 0.01, 0.03])
def test_exit_with_daemon_threads_at_work(delay, tmp_path):
    script = f"""
    def launch_for_ever(name, *arguments, threads):
        while True: module[name](*arguments, total_threads=threads)
    def start(*args, **options):
        threading.Thread(target=launch_for_ever, args=args, kwargs=options, daemon=True).start()
    flags, swapped = np.zeros(2, np.uint32), np.ones(64, ">f4")
    start("spin", flags, 2**63, threads=1)
    start("spin", flags, 1000, threads=2**31)
    start("scale", swapped, 2**-8, threads=64)
    while not flags[0] or swapped[0] == 1: time.sleep(0.001)
    time.sleep({delay})
    print("done")
    """
    assert run_python(COMPILE_FOR_EVER + script, CROSSWARP_CACHE_DIR=str(tmp_path)) == "done"


@pytest.mark.parametrize("before", ["import numba; numba.njit(lambda: 1)()", ""])
def test_numbas_llvm_is_loaded_before_or_after_ours(before, tmp_path):
    script = """
        import numba
        x = numba.njit(lambda n: np.ones(n, np.float32))(8)
        module["scale"](x, 2, total_threads=8)
        print(x.sum())
    """
    assert run_python(script, before, CROSSWARP_CACHE_DIR=str(tmp_path)) == "16.0"
