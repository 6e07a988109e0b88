#include <metal_stdlib>
using namespace metal;

// One step of the heat equation. The faces keep their values.
kernel void stencil(const device float* in, device float* out, constant uint& n,
                    constant float& rate, uint3 cell [[thread_position_in_grid]]) {
  if (any(cell >= n)) return;
  const uint i = (cell.z * n + cell.y) * n + cell.x;
  if (any(cell == 0) || any(cell == n - 1)) {
    out[i] = in[i];
    return;
  }
  const float around =
      in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
  out[i] = in[i] + rate * (around - 6 * in[i]);
}
