kernel void blur(global const uchar* image, global uchar* blurred, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  uint sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      sum += image[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    }
  }
  blurred[y * width + x] = (uchar)(sum / 9);
}
