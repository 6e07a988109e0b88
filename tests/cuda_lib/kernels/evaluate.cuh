// The includer defines `In`, `Out`, and `PREPARE`: declarations that the expressions may use.
#define KEEP(...)          \
  *out = Out(__VA_ARGS__); \
  out += count;

__global__ void evaluate(const In* xs, const In* ys, Out* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const In x = xs[i], y = ys[i];
  PREPARE
  out += i;
  EXPRESSIONS
}
