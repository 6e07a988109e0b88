#include <metal_stdlib>
using namespace metal;

kernel void blur(device const uchar* image [[buffer(0)]], device uchar* blurred [[buffer(1)]],
                 constant int& width [[buffer(2)]], constant int& height [[buffer(3)]],
                 uint2 pixel [[thread_position_in_grid]]) {
  int x = pixel.x, y = pixel.y;
  if (x >= width || y >= height) return;
  uint sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      sum += image[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    }
  }
  blurred[y * width + x] = uchar(sum / 9);
}
