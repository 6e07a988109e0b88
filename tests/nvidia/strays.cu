// Each kernel has one access that leaves its array. They run as one block of 64 threads.
#define t int(threadIdx.x)

__constant__ int weights[3] = {1, 2, 3};

__global__ void read_beyond(const int* x, int* y, int n) { y[t] = x[t + n]; }

__global__ void write_beyond(const int* x, int* y, int n) { y[t + n] = x[t]; }

__global__ void add_beyond(const int* x, int* y, int n) { atomicAdd(&y[t + n], x[t]); }

__global__ void exchange_beyond(const int* x, int* y, int n) {
  for (int seen = -1, assumed = 0; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(&y[t + n], assumed, x[t]);
  }
}

__global__ void shared_beyond(const int* x, int* y, int n) {
  __shared__ int tile[64];
  tile[t] = x[t];
  __syncthreads();
  y[t] = __shfl_xor_sync(~0u, tile[(t ^ 1) + n], 1);
}

__global__ void dynamic_beyond(const int* x, int* y, int n) {
  extern __shared__ int room[];
  room[t + n] = x[t];
  __syncthreads();
  y[t] = t < n ? 0 : room[t];
}

__global__ void local_beyond(const int* x, int* y, int n) {
  int own[4] = {x[t], x[t], x[t], x[t]};
  own[t == 63 ? 3 + n : 0] = 0;
  y[t] = own[1 + t % 3];
}

__global__ void constant_beyond(const int* x, int* y, int n) {
  y[t] = x[t] * weights[t == 63 ? 2 + n : 0];
}

__global__ void chosen_beyond(const int* x, int* y, int n) {
  __shared__ int tile[64];
  tile[t] = x[t];
  __syncthreads();
  const int* from = t % 2 ? tile : x;
  y[t] = from[t == 63 ? t + n : t];
}

__global__ void stored_beyond(int* const* table, int* y, int n) { table[0][t + n] = t + 1; }

__global__ void store_one(int* to, int value) { to[t] = value; }

__global__ void children_beyond(const int* x, int* y, int n) {
  store_one<<<1, 1, 0, cudaStreamFireAndForget>>>(y + t + n, x[t]);
}

__global__ void misaligned(const int* x, int* y, int n) {
  if (t != 63) return;
  const int2 pair = *reinterpret_cast<const int2*>(x + n);
  y[0] = pair.x + pair.y;
}
