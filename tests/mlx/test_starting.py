"""`install()` and `python -m crosswarp.mlx`, each in a new process."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.command import BUILD_DIR

PROGRAM = """
import sys
import mlx.core as mx
import neighbour

assert __name__ == "__main__" and mx.default_device() == mx.gpu
print(neighbour.square(mx.array([3.0])).item(), sys.argv[1:])
sys.exit(7)
"""
LIBRARY = """
import mlx.core as mx

kernel = mx.fast.metal_kernel("square", ["x"], ["out"], "out[0] = x[0] * x[0];")

def square(x):
    sizes = dict(grid=(1, 1, 1), threadgroup=(1, 1, 1))
    return kernel(inputs=[x], output_shapes=[x.shape], output_dtypes=[x.dtype], **sizes)[0]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(BUILD_DIR / "python"))
    Path("program.py").write_text(PROGRAM)
    Path("neighbour.py").write_text(LIBRARY)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=120)


def output_of(code):
    run = python("-c", f"import crosswarp.mlx, mlx.core as mx\n{code}")
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout.strip()


@pytest.mark.parametrize("program", [["program.py"], ["-m", "program"]])
def test_a_program_gets_its_arguments_and_gives_its_status(program):
    run = python("-m", "crosswarp.mlx", *program, "-m", "--help")
    assert (run.returncode, run.stdout, run.stderr) == (7, "9.0 ['-m', '--help']\n", "")


def test_a_script_imports_from_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    assert python("-m", "crosswarp.mlx", tmp_path / "program.py").stdout == "9.0 []\n"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "give a script or a module"),
        (["-m"], 2, "-m needs a module's name"),
        (["-u", "program.py"], 2, "there is no option '-u'"),
        (["absent.py"], 2, "cannot read the script 'absent.py'"),
        (["-m", "absent"], 1, "No module named absent"),
    ],
)
def test_a_wrong_call_is_explained(arguments, status, message):
    run = python("-m", "crosswarp.mlx", *arguments)
    assert (run.returncode, run.stdout) == (status, "")
    assert run.stderr.startswith(f"crosswarp.mlx: {message}")


def test_without_mlx_the_remedy_is_named():
    Path("mlx.py").write_text("")
    run = python("-m", "crosswarp.mlx", "program.py")
    assert run.returncode == 1
    assert run.stderr.endswith('pip install "mlx[cpu]"\n')


@pytest.mark.parametrize(
    "before", ["crosswarp.mlx.install()", "mx.metal.is_available = lambda: True"]
)
def test_a_patched_mlx_or_one_with_metal_is_left_alone(before):
    snapshot = "[dict(vars(module)) for module in (mx, mx.fast, mx.metal)]"
    code = f"{before}\nfirst = {snapshot}\ncrosswarp.mlx.install()\nprint(first == {snapshot})"
    assert output_of(code) == "True"


def test_installing_after_a_library_with_kernels_warns():
    run = python("-c", "import neighbour, crosswarp.mlx, mlx.nn; crosswarp.mlx.install()")
    assert "install() came after the import of neighbour. " in run.stderr


def test_a_function_compiled_before_installing_is_refused():
    code = """
early = mx.compile(lambda x: neighbour.square(x))
crosswarp.mlx.install()
import neighbour
try:
    early(mx.ones(1))
except ValueError as error:
    print(error)
"""
    assert "before crosswarp.mlx.install()" in output_of(code)
