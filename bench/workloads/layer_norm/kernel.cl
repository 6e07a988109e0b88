#define READS 8

// OpenCL has no bfloat, so both types are 16 bits that are converted by hand.
inline float read(global const ushort* from, bool is_half) {
  return is_half ? vload_half(0, (global const half*)from) : as_float((uint)*from << 16);
}

inline void write(global ushort* to, float value, bool is_half) {
  const uint bits = as_uint(value);
  if (is_half) {
    vstore_half(value, 0, (global half*)to);
  } else {
    *to = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
}

inline void layer_norm(global const ushort* x, global const ushort* gain, global const ushort* bias,
                       global ushort* y, uint columns, float epsilon, bool is_half) {
  const uint first = get_local_id(0) * READS;
  x += get_group_id(0) * columns + first;
  y += get_group_id(0) * columns + first;

  float mine[READS];
  float sum = 0;
  for (int i = 0; i < READS; i++) {
    mine[i] = first + i < columns ? read(x + i, is_half) : 0.0f;
    sum += mine[i];
  }
  const float mean = work_group_reduce_add(sum) / columns;

  float square = 0;
  for (int i = 0; i < READS; i++) {
    mine[i] = first + i < columns ? mine[i] - mean : 0.0f;
    square += mine[i] * mine[i];
  }
  const float scale = rsqrt(work_group_reduce_add(square) / columns + epsilon);

  for (int i = 0; i < READS; i++) {
    if (first + i < columns) {
      const float scaled = mine[i] * scale * read(gain + first + i, is_half);
      write(y + i, scaled + read(bias + first + i, is_half), is_half);
    }
  }
}

kernel void layer_norm_half(global const ushort* x, global const ushort* gain,
                            global const ushort* bias, global ushort* y, uint rows, uint columns,
                            float epsilon) {
  if (get_group_id(0) < rows) layer_norm(x, gain, bias, y, columns, epsilon, true);
}

kernel void layer_norm_bfloat(global const ushort* x, global const ushort* gain,
                              global const ushort* bias, global ushort* y, uint rows, uint columns,
                              float epsilon) {
  if (get_group_id(0) < rows) layer_norm(x, gain, bias, y, columns, epsilon, false);
}
