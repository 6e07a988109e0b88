#define LENGTH 1024

kernel void bitonic_sort(global const float* x, global float* y, uint rows) {
  local float keys[LENGTH];
  const size_t row = get_group_id(0), i = get_local_id(0);
  if (row >= rows) return;
  keys[i] = x[row * LENGTH + i];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint run = 2; run <= LENGTH; run *= 2) {
    for (uint distance = run / 2; distance > 0; distance /= 2) {
      const size_t partner = i ^ distance;
      if (partner > i) {
        const float low = keys[i];
        const float high = keys[partner];
        if ((low > high) == ((i & run) == 0)) {
          keys[i] = high;
          keys[partner] = low;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  y[row * LENGTH + i] = keys[i];
}
