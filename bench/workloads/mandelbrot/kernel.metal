#include <metal_stdlib>
using namespace metal;

kernel void mandelbrot(device int* steps [[buffer(0)]], constant uint& size [[buffer(1)]],
                       constant int& max_steps [[buffer(2)]],
                       uint2 pixel [[thread_position_in_grid]]) {
  if (pixel.x >= size || pixel.y >= size) return;
  float cx = -2.0f + 3.0f * pixel.x / size;
  float cy = -1.5f + 3.0f * pixel.y / size;
  float x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < max_steps && x * x + y * y <= 4.0f) {
    float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
    ++count;
  }
  steps[pixel.y * size + pixel.x] = count;
}
