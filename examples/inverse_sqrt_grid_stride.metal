// scale = 1 / sqrt(scale) as a grid-stride loop, so that any number of threads covers the array.
#include <metal_stdlib>
using namespace metal;

kernel void inverse_sqrt(device float* scale, constant uint& n,
                         uint first [[thread_position_in_grid]],
                         uint threads [[threads_per_grid]]) {
  for (uint i = first; i < n; i += threads) scale[i] = 1 / sqrt(scale[i]);
}
