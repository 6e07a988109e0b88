// Each kernel has one bug if B is true. A `finds:` comment marks each line that the finding names.
// It runs as 2 groups of 64 threads, with x = 0, 1, ... 127, and y = 128 zeros.
#define KERNEL(name) template <bool B> __global__ void name(int* x, int* y)
#define t int(threadIdx.x)
#define i int(blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(read_after_write) {
  __shared__ int s[64];
  s[t] = x[i];  // finds: race
  if (!B) __syncthreads();
  y[i] = s[63 - t];  // finds: race
}
KERNEL(write_after_read) {
  __shared__ int s[64];
  s[t] = x[i];
  __syncthreads();
  y[i] = s[63 - t];  // finds: race
  if (!B) __syncthreads();
  s[t] = 0;  // finds: race
}
KERNEL(harmless_order_today) {
  __shared__ int s[64];
  if (t == 0) s[0] = x[0];  // finds: race
  if (!B) __syncthreads();
  if (t == 40) y[i] = s[0];  // finds: race
}
KERNEL(two_writers) {
  __shared__ int s;
  if (B ? t % 32 == 0 : t == 0) s = t;  // finds: race
  __syncthreads();
  y[i] = s;
}
KERNEL(tree_sum) {
  __shared__ int s[64];
  s[t] = x[i];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) s[t] += s[t + step];  // finds: race
    if (!B) __syncthreads();
  }
  __syncthreads();
  y[i] = s[0];
}
KERNEL(scan_in_place) {
  __shared__ int s[64];
  s[t] = x[i];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const int before = t >= step ? s[t - step] : 0;  // finds: race
    if (!B) __syncthreads();
    s[t] += before;  // finds: race
  }
  y[i] = s[t];
}
KERNEL(tile_reused) {
  __shared__ int s[64];
  int sum = 0;
  for (int tile = 0; tile < gridDim.x; ++tile) {
    s[t] = x[tile * 64 + t];  // finds: race
    __syncthreads();
    for (int k = 0; k < blockDim.x; ++k) sum += s[k];  // finds: race
    if (!B) __syncthreads();
  }
  y[i] = sum;
}
KERNEL(lockstep) {
  __shared__ volatile int s[64];
  s[t] = x[i];  // finds: race
  if (!B) __syncwarp();
  y[i] = s[t ^ 1];  // finds: race
}
KERNEL(warp_barrier_between_warps) {
  __shared__ int s[64];
  s[t] = x[i];  // finds: race
  B ? __syncwarp() : __syncthreads();
  y[i] = s[t ^ 32];  // finds: race
}
KERNEL(half_warp_barrier) {
  __shared__ int s[64];
  s[t] = x[i];  // finds: race
  if (t < 16) {
    __syncwarp(0xffff);
    y[i] = s[t ^ (B ? 16 : 8)];  // finds: race
  }
}
KERNEL(shuffle_is_no_barrier) {
  __shared__ int s[64];
  s[t] = x[i];  // finds: race
  const int other = __shfl_xor_sync(~0u, t, 1);
  if (!B) __syncwarp();
  y[i] = s[other];  // finds: race
}
KERNEL(dynamic_memory) {
  extern __shared__ int d[];
  d[t] = x[i];  // finds: race
  if (!B) __syncthreads();
  y[i] = d[63 - t];  // finds: race
}
KERNEL(histogram_cleared_late) {
  __shared__ int bins[64];
  bins[t] = 0;  // finds: race
  if (!B) __syncthreads();
  atomicAdd(&bins[x[i] * 7 % 64], 1);  // finds: race
  __syncthreads();
  y[i] = bins[t];
}
KERNEL(histogram_read_early) {
  __shared__ int bins[64];
  bins[t] = 0;
  __syncthreads();
  atomicAdd(&bins[x[i] * 7 % 64], 1);  // finds: race
  if (!B) __syncthreads();
  y[i] = bins[t];  // finds: race
}
KERNEL(chosen_tile) {
  __shared__ int a[64], b[64];
  int* tile = x[0] ? a : b;
  tile[t] = x[i];  // finds: race
  if (!B) __syncthreads();
  y[i] = tile[63 - t];  // finds: race
}
KERNEL(plain_sum) {
  if (B) y[0] += x[i];  // finds: race
  if (!B) atomicAdd(y, x[i]);
}
KERNEL(bits_of_one_word) {
  if (B) y[i / 8] |= 1 << t % 8;  // finds: race
  if (!B) atomicOr(&y[i / 8], 1 << t % 8);
}
KERNEL(block_index_forgotten) {
  y[B ? t : i] = i;  // finds: race
}
KERNEL(stencil_in_place) {
  const int next = x[(i + 1) % 128];  // finds: race
  (B ? x : y)[i] = next;              // finds: race
}
KERNEL(barrier_between_blocks) {
  x[i] = 1;  // finds: race
  __syncthreads();
  y[i] = x[i ^ (B ? 64 : 32)];  // finds: race
}
KERNEL(cleared_by_first_thread) {
  if (B && i == 0) y[0] = 0;  // finds: race
  __syncthreads();
  atomicAdd(y, 1);  // finds: race
}
KERNEL(late_writer_among_readers) {
  const int v = x[0];  // finds: race
  __syncthreads();
  if (i == 127) (B ? x : y)[0] = v + 1;  // finds: race
}
KERNEL(bytes_and_words) {
  reinterpret_cast<char*>(x)[i] = 1;  // finds: race
  if (!B) __syncthreads();
  if (t % 4 == 0) y[i] = x[i / 4];  // finds: race
}
KERNEL(compare_exchange_loop) {
  int seen = y[0];  // finds: race
  if (B) y[0] = seen + 1;  // finds: race
  for (int assumed = ~seen; !B && assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(y, assumed, assumed + 1);
  }
}
KERNEL(same_flag) {
  if (B || i == 0) y[0] = 1;  // finds: same_value_race
}
KERNEL(last_block_without_fence) {
  __shared__ bool is_last;
  if (t == 0) {
    x[blockIdx.x] = 5;  // finds: race
    if (!B) __threadfence();
    is_last = atomicAdd(y, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && t < 2) y[1 + t] = x[t];  // finds: race
}
KERNEL(counter_reset_too_soon) {
  if (t != 0) return;
  const bool resets = atomicAdd(y, 1) == (B ? 0 : gridDim.x - 1);  // finds: race
  if (resets) y[0] = 0;                                            // finds: race
}
KERNEL(one_lane_signals_for_its_warp) {
  if (i < 32) {
    x[i] = 5;  // finds: race
    __threadfence();
    if (!B) __syncwarp();
    if (i == 0) atomicExch(y, 1);
  } else if (i == 64) {
    while (atomicAdd(y, 0) == 0) {}
    __threadfence();
    y[1] = x[7];  // finds: race
  }
}
KERNEL(third_reader_among_many) {
  __shared__ int s;
  if (t == 0) s = x[0];
  __syncthreads();
  const int v = s;  // finds: race
  B ? __syncwarp() : __syncthreads();
  if (t == 63) s = v + 1;  // finds: race
  __syncthreads();
  y[i] = v + s;
}
KERNEL(plain_read_after_many_atomics) {
  atomicAdd(y, x[i]);  // finds: race
  __syncthreads();
  if (i == 127) x[i] = y[B ? 0 : 1];  // finds: race
}
KERNEL(every_thread_adds_the_same) {
  __shared__ int s[64];
  s[t] = 0;
  __syncthreads();
  if (t < 32) s[B ? 0 : t] += 1;  // finds: race
  __syncthreads();
  y[i] = s[t];
}
KERNEL(written_after_the_flag) {
  if (i == 0) {
    if (!B) x[0] = 5;
    __threadfence();
    atomicExch(y, 1);
    if (B) x[0] = 5;  // finds: race
  } else if (i == 64) {
    while (atomicAdd(y, 0) == 0) {}
    __threadfence();
    y[1] = x[0];  // finds: race
  }
}
KERNEL(flag_not_waited_for) {
  volatile int* flag = y;
  if (i == 0) {
    x[0] = 5;  // finds: race
    __threadfence();
    *flag = 1;
  } else if (i == 64) {
    while (!B && *flag == 0) {}
    y[1] = x[0];  // finds: race
  }
}
KERNEL(two_locks) {
  if (t != 0) return;
  int* lock = y + (B ? blockIdx.x : 0);
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  x[0] += 1;  // finds: race
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void add_one(int* p) { p[threadIdx.x] += 1; }  // add_one

KERNEL(unordered_children) {  // finds: race at add_one
  if (i != 0) return;
  for (int k = 0; k < 2; ++k) add_one<<<1, 8, 0, B ? cudaStreamFireAndForget : 0>>>(x);
}
KERNEL(children_of_two_blocks) {  // finds: race at add_one
  if (t == 0) add_one<<<1, 8, 0, B ? 0 : cudaStreamTailLaunch>>>(x);
}
__global__ void set_bytes(char* p) { p[threadIdx.x] = 1; }  // set_bytes

KERNEL(bytes_after_words) {  // finds: race at set_bytes
  x[i] = 5;  // finds: race
  __syncthreads();
  if (i == 0) set_bytes<<<1, 256 + B>>>(reinterpret_cast<char*>(x));
}
KERNEL(written_after_the_launch) {  // finds: race at add_one
  if (i != 0) return;
  if (!B) x[0] = 5;
  add_one<<<1, 1>>>(x);
  if (B) x[0] = 5;  // finds: race
}
KERNEL(launched_before_the_barrier) {  // finds: race at add_one
  x[i] = 5;  // finds: race
  if (!B) __syncthreads();
  if (i == 0) add_one<<<1, 64>>>(x);
}
KERNEL(fence_within_the_block) {
  if (i == 0) x[0] = 5;  // finds: race
  if (i == 0) B ? __threadfence_block() : __threadfence();
  if (i == 0) atomicExch(y, 1);
  if (i != 64) return;
  while (atomicAdd(y, 0) == 0) {
  }
  y[1] = x[0];  // finds: race
}
