kernel void inverse_sqrt(global const float* x, global float* y, uint n) {
  size_t i = get_global_id(0);
  if (i < n) y[i] = 1.0f / sqrt(x[i]);
}

kernel void grid_stride(global const float* x, global float* y, uint n) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = 1.0f / sqrt(x[i]);
}
