"""Kernels that are given by their parameters and body."""

import crosswarp as cw
import numpy as np

RNG = np.random.default_rng(0)


def kernel(parameters, body):
    source = f"""using namespace metal;
kernel void k({parameters}, uint i [[thread_position_in_grid]],
              uint tid [[thread_position_in_threadgroup]]) {{
#line 1
{body}
}}"""
    return cw.compile("#include <metal_stdlib>\n" + source, language="metal")["k"]


def read(array, indices):
    """What a guarded kernel gets."""
    inside = (indices >= 0) & (indices < array.size)
    return np.where(inside, array[np.where(inside, indices, 0)], 0)
