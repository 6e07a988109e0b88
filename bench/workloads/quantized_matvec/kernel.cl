#define GROUP 64
#define ROWS 4
#define VALUES 16

inline float dot_nibbles(global const ushort* w, const float* x) {
  float sum = 0;
  for (int i = 0; i < VALUES / 4; i++) {
    sum += x[4 * i] * (w[i] & 0x000f) + x[4 * i + 1] * (w[i] & 0x00f0) +
           x[4 * i + 2] * (w[i] & 0x0f00) + x[4 * i + 3] * (w[i] & 0xf000);
  }
  return sum;
}

// PoCL's sub-group is a row of the group, which is 32 wide here.
kernel void quantized_matvec(global const uint* weights, global const half* scales,
                             global const half* biases, global const half* x, global half* y,
                             int rows, int columns) {
  const int lane = get_local_id(0);
  const int first_row = (get_group_id(0) * get_local_size(1) + get_local_id(1)) * ROWS;
  const int row_shorts = columns / 4;
  const int row_groups = columns / GROUP;
  global const ushort* w = (global const ushort*)weights + first_row * row_shorts + lane * VALUES / 4;
  scales += first_row * row_groups + lane / (GROUP / VALUES);
  biases += first_row * row_groups + lane / (GROUP / VALUES);
  x += lane * VALUES;

  float mine[VALUES];
  float result[ROWS] = {0};
  for (int k = 0; k < columns; k += 32 * VALUES) {
    float x_sum = 0;
    for (int i = 0; i < VALUES; i++) {
      const float value = vload_half(i, x);
      x_sum += value;
      mine[i] = value / (float)(1 << (4 * (i % 4)));
    }
    for (int row = 0; row < ROWS; row++) {
      const float scale = vload_half(row * row_groups, scales);
      const float bias = vload_half(row * row_groups, biases);
      result[row] += scale * dot_nibbles(w + row * row_shorts, mine) + bias * x_sum;
    }
    w += 32 * VALUES / 4;
    scales += 32 * VALUES / GROUP;
    biases += 32 * VALUES / GROUP;
    x += 32 * VALUES;
  }

  for (int row = 0; row < ROWS; row++) {
    const float total = sub_group_reduce_add(result[row]);
    if (lane == 0) vstore_half(total, first_row + row, y);
  }
}
