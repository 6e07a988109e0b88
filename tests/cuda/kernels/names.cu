// Each kernel writes a number of its own.
#define WIDTH 4
constexpr int height = 5;

__global__ void plain(int* x);
__global__ void plain(int* x) { *x = 1; }
extern "C" __global__ void with_c_linkage(int* x) { *x = 2; }
static __global__ void __launch_bounds__(128) internal(int* x) { *x = 3; }

namespace outer::inner {
__global__ void nested(int* x) { *x = 4; }
__global__ void declared_here(int* x);
}
__global__ void outer::inner::declared_here(int* x) { *x = 5; }
namespace {
extern "C" {
__global__ void hidden(int* x) { *x = 6; }
}
}

__global__ void overloaded(int* __restrict__ x) { *x = 7; }
__global__ void overloaded(unsigned int* x) { *x = 8; }

template <class T, int N = 10, bool negate = false>
__global__ void __launch_bounds__(32 * N, 2) generic(T* x) { *x = negate ? -N : N; }
template <>
__global__ void generic<int, 0>(int* x) { *x = 9; }
template __global__ void generic<int, 11>(int*);
template void generic<int, 12>(int*);
extern template __global__ void generic<int, 13>(int*);

template <class T> __global__ void deduced(T* x) { *x = 14; }
template __global__ void deduced(int*);
template <class T> __global__ void two_templates(T* x) { *x = 15; }
template <class T> __global__ void two_templates(T* x, T y) { *x = y; }
