"""Pickles hold source, and open anywhere and for ever."""

import pickle
import shutil

import crosswarp as cw
import numpy as np
import pytest

from tests.python.kernels import copy_body

# Format 1, by hand. These must open in every later version.
RESTORE = b"ccrosswarp._pickles\nrestore\n"
MODULE_1 = {
    "text": b'#include "n.h"\nkernel void set(device int* x) { *x = N + M; }',
    "name": b"set.metal",
    "directory": b"/gone",
    "language": "metal",
    "defines": {"M": "2"},
    "include_dirs": [],
    "constants": {},
    "math_mode": "safe",
    "headers": {b"/gone/n.h": b"#define N 40"},
}
BODY_1 = {
    "name": "set",
    "input_names": [],
    "output_names": ["x"],
    "source": "*x = N;",
    "header": "#define N 42",
    "ensure_row_contiguous": True,
    "atomic_outputs": False,
    "math_mode": "safe",
}


def stored(version, kind, fields):
    return pickle.loads(RESTORE + pickle.dumps((version, kind, fields), 0)[:-1] + b"R.")


def result_of(kernel):
    x = np.zeros(1, np.int32)
    kernel(x, total_threads=1)
    return x[0]


def test_format_1_opens():
    module = stored(1, "module", MODULE_1)
    assert result_of(stored(1, "kernel", {"module": module, "name": "set"})) == 42
    body = stored(1, "metal_kernel", BODY_1)
    (x,) = body(inputs=[], grid=1, threadgroup=1, output_shapes=[()], output_dtypes=["int32"])
    assert x.tolist() == 42
    assert stored(1, "array", {"data": b"\1\2", "shape": (2,), "dtype": "int8"}).tolist() == [1, 2]


def test_a_later_format_asks_for_an_upgrade():
    with pytest.raises(cw.Error, match="upgrade"):
        stored(2, "module", {})


def test_a_body_kernel_pickles():
    again = pickle.loads(pickle.dumps(copy_body))
    (out,) = again(inputs=[[7]], grid=1, threadgroup=1, output_shapes=[[1]], output_dtypes=["int8"])
    assert out.tolist() == [7]


def test_a_kernel_carries_its_headers_as_they_were_loaded(tmp_path, monkeypatch):
    project = tmp_path / "project"
    (project / "include").mkdir(parents=True)
    (project / "near.h").write_text("#pragma once\nconstant int near = 40;")
    (project / "include/far.h").write_text('#include "../near.h"\nconstant int far = 1;')
    (project / "set.metal").write_text(
        '#include "near.h"\n#include <far.h>\n'
        "template <int N> kernel void set(device int* x) { *x = near + far + N; }"
    )
    monkeypatch.chdir(project)
    module = cw.load("set.metal", include_dirs=["include"])
    kernel = module["set<1>"]
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(project / "include")
    (project / "near.h").write_text("changed")
    module, kernel = pickle.loads(pickle.dumps((module, kernel)))
    assert result_of(pickle.loads(pickle.dumps(kernel))) == 42
    assert result_of(module["set<2>"]) == 43
