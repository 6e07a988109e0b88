__global__ void append(int* digits, int digit) {
  digits[blockIdx.x * blockDim.x + threadIdx.x] *= 10;
  digits[blockIdx.x * blockDim.x + threadIdx.x] += digit;
}

// Each block's children run in order. Blocks differ in how many groups theirs have.
__global__ void spell(int* digits, int width) {
  for (int digit = 1; digit <= 3; ++digit) {
    append<<<blockIdx.x % 2 + 1, width / 2>>>(digits + blockIdx.x * width, digit);
  }
}

__global__ void raise_through(const int* input, int* const* table, int* seen) {
  *table[0] = *input + 1;
  *seen = *input;
}

__global__ void read_twice(const int* flag, int* seen) { *seen = __ldcg(flag) - __ldcg(flag); }

__global__ void chatter(int lines) {
  for (int i = 0; i < lines; ++i) printf("%d\n", i);
}
