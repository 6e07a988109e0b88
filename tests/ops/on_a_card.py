"""Run by test_cards.py. The sizes reach each kernel's batches, tails and second stage."""

import crosswarp as cw
import numpy as np

from tests.ops.arrays import assert_same, values

rng = np.random.default_rng(0)


def check(result, expected):
    assert result.device == "cuda:0"
    assert_same(np.asarray(result), expected)


for shape in [(3, 1300), (700, 3), (150, 64)]:
    a, b = values(rng, shape, "i4").astype("f4"), values(rng, shape[1], "i4").astype("f4")
    x, row = cw.to_device(a, "cuda"), cw.to_device(b, "cuda")
    check(cw.map("x * s", x=x, s=0.5), a / 2)
    check((x - row).eval(), a - b)
    check(cw.index_map("x(i, j + 1)", edge="wrap", x=x), np.roll(a, -1, 1))
    for axis in (None, 0):
        check(cw.map_reduce("x", "sum", axis=axis, x=x), a.sum(axis))

check(x.argmax(), a.argmax())

# Host arrays go there and back, and what lies between their elements stays.
host = np.arange(200.0)
expected = host.copy()
np.sqrt(expected[-1::-2], out=expected[::2])
cw.map("sqrt(x)", x=host[-1::-2], out=host[::2], device="cuda")
assert_same(host, expected)
