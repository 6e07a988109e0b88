"""Runs Crosswarp's own kernels by each of their strategies. test_own_kernels.py checks them."""

import crosswarp as cw
import numpy as np
from PIL import Image

rng = np.random.default_rng(0)


def floats(*shape):
    return rng.random(shape, np.float32)


def maps():
    a = floats(67, 131)
    cw.map("a * b + 1", a=a, b=a[0])
    cw.map("a + b", a=a, b=floats(131, 67).T, out=a)
    cw.map("a + 1", a=a[::-1, ::3].astype("f2")[:, 1::2])
    cw.index_map("a(y, x + 1) - a(y - 1, x)", shape=a.shape, indices="y x", edge="clamp", a=a)


def reductions():
    a = floats(301, 517)
    for axis in (None, 0, 1):
        cw.map_reduce("a * a", "sum", axis=axis, a=a)
    cw.map_reduce("a", "argmax", axis=1, a=floats(1001, 3))
    cw.map_reduce("a", "min", axis=0, a=floats(70_001, 3))


def scatters():
    for bins, width, count in [(100, (), 70_001), (900_001, (), 70_001), (50, (37,), 3001)]:
        refs = rng.integers(-bins, bins, count)
        y, x = floats(bins, *width), floats(count, *width)
        for order in (refs, np.sort(refs % bins), np.where(refs % 8, 3, refs)):
            cw.scatter_add(y, order, x)
        cw.gather(y, refs)
    cw.scatter_max(
        floats(5000).astype("f2"), rng.integers(5000, size=333), floats(333).astype("f2")
    )
    refs = rng.integers(3_300_000, size=200_001)
    cw.scatter_add(floats(3_300_000), cw.ScatterPlan(refs, 3_300_000), floats(refs.size))


def images():
    Image.fromarray(rng.integers(256, size=(45, 301, 3), dtype=np.uint8)).save("in.png")
    cw.image.process("in.png", "out.png", "1 - pixel")
    cw.image.process("in.png", "out.png", "(at(-2, 1) + at(2, -1)) / 2", radius=2, edge="mirror")
    cw.image.process("in.png", "out.jpg", "at(x % 3 - 1, 0)", radius=1, edge="zero")


for run in (maps, reductions, scatters, images):
    run()
# Shows that the checker was watching.
racy = cw.compile("__global__ void racy(int* y) { *y = 1; }", language="cuda")["racy"]
racy(np.zeros(1, "i4"), groups=1, group_size=2)
