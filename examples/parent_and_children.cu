// Launch `parent` with 32 threads. Five of them launch a child, and three threads of each print.
#include <cstdio>

__global__ void child(int parent_thread) {
  if (threadIdx.x < 3) printf("thread %d of the child of thread %d\n", threadIdx.x, parent_thread);
}

__global__ void parent() {
  if (threadIdx.x < 5) child<<<1, 32>>>(threadIdx.x);
}
