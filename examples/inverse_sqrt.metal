// scale = 1 / sqrt(scale), with a thread for each element.
#include <metal_stdlib>
using namespace metal;

kernel void inverse_sqrt(device float* scale, constant uint& n,
                         uint i [[thread_position_in_grid]]) {
  if (i < n) scale[i] = 1 / sqrt(scale[i]);
}
