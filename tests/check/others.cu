// As races.cu.
#define KERNEL(name) template <bool B> __global__ void name(int* x, int* y)
#define t int(threadIdx.x)
#define i int(blockIdx.x * blockDim.x + threadIdx.x)

__constant__ int weights[4] = {1, 2, 3, 4};

KERNEL(one_past_the_end) {
  if (B || i < 127) y[i] = x[i + 1];  // finds: out_of_range_read
}
KERNEL(one_before_the_start) {
  if (B || i > 0) y[i] = x[i - 1];  // finds: out_of_range_read
}
KERNEL(loop_bound) {
  int sum = 0;
  for (int k = 0; k < blockDim.x * 2 + B; ++k) sum += x[k];  // finds: out_of_range_read
  y[i] = sum;
}
KERNEL(wrong_by_four_gibibytes) {
  int sum = 0;
  for (int k = 0; k < gridDim.x; ++k) sum += x[k + (B ? 1L << 30 : 0)];  // finds: out_of_range_read
  y[i] = sum;
}
KERNEL(index_from_data) {
  y[i] = x[x[i] * 2 % (B ? 256 : 128)];  // finds: out_of_range_read
}
KERNEL(written_past_the_end) {
  if (B || i < 64) y[2 * i] = 1;  // finds: out_of_range_write
}
KERNEL(atomic_bin) {
  atomicAdd(&y[x[i] + B], 1);  // finds: out_of_range_write
}
KERNEL(shared_halo) {
  __shared__ int s[64];
  s[t] = x[i];
  __syncthreads();
  if (B || t < 63) y[i] = s[t + 1];  // finds: out_of_range_read
}
KERNEL(dynamic_memory_too_small) {
  extern __shared__ int d[];
  d[t + B] = 1;  // finds: out_of_range_write
}
KERNEL(constant_table) {
  y[i] = weights[t % (4 + B)];  // finds: out_of_range_read
}
KERNEL(local_array_read) {
  int own[4] = {t, 1, 2, 3};
  y[i] = own[t % (4 + B)];  // finds: out_of_range_read
}
KERNEL(local_array_unrolled) {
  int own[4];
  for (int k = 0; k < 4 + B; ++k) own[k] = x[k];  // finds: out_of_range_write
  y[i] = own[0] + own[3];
}
KERNEL(vector_at_the_end) {
  if (i < 32 + B) y[i] = reinterpret_cast<int4*>(x)[i].x;  // finds: out_of_range_read
}
KERNEL(vector_load) {
  const int4 v = *reinterpret_cast<int4*>(x + (B ? 1 : 4));  // finds: misaligned
  y[i] = v.x + v.y + v.z + v.w;
}
KERNEL(vector_store) {
  if (i == 0) *reinterpret_cast<int2*>(y + (B ? 3 : 2)) = make_int2(1, 2);  // finds: misaligned
}
KERNEL(word_among_bytes) {
  y[i] = *reinterpret_cast<int*>(reinterpret_cast<char*>(x) + (B ? 2 : 4));  // finds: misaligned
}
KERNEL(barrier_in_a_branch) {
  if (t < 10) x[i] = 1;
  if (t < 10 || !B) __syncthreads();  // finds: divergent_barrier
  y[i] = 1;
}
KERNEL(barrier_for_one_warp) {
  if (t < 32 || !B) __syncthreads();  // finds: divergent_barrier
  y[i] = 1;
}
KERNEL(barrier_in_an_uneven_loop) {
  for (int k = t; k < (B ? 100 : 128); k += blockDim.x) __syncthreads();  // finds: divergent_barrier
  y[i] = 1;
}
KERNEL(barrier_in_each_arm) {
  if (B ? t < 32 : blockIdx.x == 0) {
    x[i] = 1;
    __syncthreads();  // finds: divergent_barrier
  } else {
    y[i] = 1;
    __syncthreads();  // finds: divergent_barrier
  }
}
KERNEL(skipped_and_not_returned) {
  if (!B && t >= 40) {
    y[i] = 2;
    return;
  }
  if (t < 40) __syncthreads();  // finds: divergent_barrier
  y[i] = 1;
}
KERNEL(sum_in_a_partial_warp) {
  if (t >= 20) return;
  int v = x[i];
  for (int step = 16; step > 0; step /= 2) {
    const int other = __shfl_down_sync(0xfffff, v, step);  // finds: inactive_lane
    if (B || t + step < 20) v += other;
  }
  if (t == 0) y[i] = v;
}
KERNEL(broadcast_from_outside) {
  const int v = x[i];
  if (t % 32 >= 4) y[i] = __shfl_sync(~0xfu, v, B ? 0 : 4);  // finds: inactive_lane
}
KERNEL(branch_on_a_shuffle) {
  if (t % 2 == 1) return;
  if (__shfl_xor_sync(0x55555555, t, B ? 1 : 2) < 99) y[i] = 1;  // finds: inactive_lane
}
KERNEL(shuffle_in_each_arm) {
  const int v = x[i];
  if (t % 2 == 0) {
    y[i] = __shfl_xor_sync(~0u, v, B ? 1 : 2);  // finds: inactive_lane
  } else {
    x[i] = __shfl_xor_sync(~0u, v, B ? 1 : 2) + 1;  // finds: inactive_lane
  }
}
KERNEL(padding_of_a_tile) {
  __shared__ int s[8][9];
  s[t / 8][t % 8] = t == 5 ? 0xa5a5a5a5 : x[i];
  __syncthreads();
  y[i] = s[t % 8][t / 8 + B];  // finds: uninitialised_read
}
KERNEL(word_of_one_written_byte) {
  __shared__ int s[64];
  for (int k = 0; k < (B ? 1 : 4); ++k) reinterpret_cast<char*>(s)[4 * t + k] = x[i + k & 127];
  __syncthreads();
  y[i] = s[63 - t] + 1;  // finds: uninitialised_read
}
KERNEL(struct_with_padding) {
  struct Padded { char tag; int value; };
  __shared__ Padded s[64];
  if (t < 63 || !B) s[t].tag = 1, s[t].value = x[i];
  __syncthreads();
  if (i < 64) reinterpret_cast<Padded*>(y)[i] = s[63 - t];  // finds: uninitialised_read
}
KERNEL(counting_barrier) {
  __shared__ int s;
  if (t == 0 && !B) s = 1;
  if (t == 1 && x[0] != 0) s = 2;
  const int odd = __syncthreads_count(t % 2);
  y[i] = odd + __syncthreads_or(t == 3) + s;  // finds: uninitialised_read
}
KERNEL(partly_filled) {
  __shared__ int s[64];
  if (t < 60 || !B) s[t] = x[i];
  __syncthreads();
  y[i] = s[63 - t];  // finds: uninitialised_read
}
KERNEL(histogram_not_cleared) {
  __shared__ int bins[64];
  if (!B) bins[t] = 0;
  __syncthreads();
  atomicAdd(&bins[t / 2], 1);  // finds: uninitialised_read
}
KERNEL(left_by_the_last_block) {
  __shared__ int s[64];
  if (blockIdx.x == 0 || !B) s[t] = x[i];
  __syncthreads();
  y[i] = s[63 - t];  // finds: uninitialised_read
}
KERNEL(read_only_where_written) {
  __shared__ int s;
  if (i == 0) s = x[0];
  __syncthreads();
  y[i] = (B || blockIdx.x == 0) ? s : 0;  // finds: uninitialised_read
}
