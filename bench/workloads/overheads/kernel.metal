#include <metal_stdlib>
using namespace metal;

// The benchmark defines OFFSET, so that it can make a source that no cache has seen.
#ifdef OFFSET
kernel void small(device const float* x [[buffer(0)]], device float* y [[buffer(1)]],
                  uint i [[thread_position_in_grid]]) {
  y[i] = sqrt(x[i]) + OFFSET;
}
#else
kernel void nothing() {}
#endif
