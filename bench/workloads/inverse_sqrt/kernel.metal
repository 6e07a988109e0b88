#include <metal_stdlib>
using namespace metal;

kernel void inverse_sqrt(device const float* x [[buffer(0)]], device float* y [[buffer(1)]],
                         constant uint& n [[buffer(2)]], uint i [[thread_position_in_grid]]) {
  if (i < n) y[i] = 1.0f / sqrt(x[i]);
}

kernel void grid_stride(device const float* x [[buffer(0)]], device float* y [[buffer(1)]],
                        constant uint& n [[buffer(2)]], uint first [[thread_position_in_grid]],
                        uint stride [[threads_per_grid]]) {
  for (uint i = first; i < n; i += stride) y[i] = 1.0f / sqrt(x[i]);
}
