extern "C" __global__ void mandelbrot(int* steps, unsigned size, int max_steps) {
  unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= size || row >= size) return;
  float cx = -2.0f + 3.0f * column / size;
  float cy = -1.5f + 3.0f * row / size;
  float x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < max_steps && x * x + y * y <= 4.0f) {
    float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
    ++count;
  }
  steps[row * size + column] = count;
}
