#include <metal_stdlib>
using namespace metal;

kernel void scatter_add(device const float* x [[buffer(0)]], device const uint* refs [[buffer(1)]],
                        device atomic_float* bins [[buffer(2)]], constant uint& n [[buffer(3)]],
                        constant uint& bin_count [[buffer(4)]],
                        uint i [[thread_position_in_grid]]) {
  if (i >= n) return;
  uint bin = refs[i];
  if (bin < bin_count) atomic_fetch_add_explicit(&bins[bin], x[i], memory_order_relaxed);
}
