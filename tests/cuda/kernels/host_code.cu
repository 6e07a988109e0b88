// Two kernels among host code that no compiler here could understand.
#include <GL/glew.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <thrust/device_vector.h>

#include <iostream>
#include <vector>

#include "check.cuh"
#include "helper_cuda.h"

#if HELPER_VERSION(2, 1) > 3
#endif

using namespace nowhere;
namespace fs = std::filesystem;
using std::vector;

static std::vector<float> data = {1, 2};
cublasHandle_t handle;
typedef GLuint Buffer;
struct Mesh { Buffer vertices; };
struct Scene : Mesh { Mesh more[2]; } scene;
enum Mode { lines = GL_LINES };
auto logger = [](auto&& what) { std::cout << what << std::endl; };
extern "C" void glFlush(GLcontext*) asm("flush");
static_assert(sizeof(GLuint) == 4);
template <> struct std::hash<Mesh> { size_t operator()(const Mesh&) const; };
auto now() { return std::chrono::steady_clock::now(); }
constexpr auto timeout = 5ms;
TEST(Suite, Name) { EXPECT_EQ(1, 2) << "never"; }

// Kernels use this class, though not all of it.
struct Vector {
  using Storage = std::vector<float>;
  static std::string name;
  float x, y;

  __host__ __device__ Vector(float x, float y) : x{x}, y{y} {}
  Vector(const std::vector<float>& values) : x{values.at(0)}, y{values.at(1)} {}
  __device__ float sum() const { return x + y; }
  __device__ float sum(thrust::complex<float> weight) const { return weight.real(); }
  __host__ __device__ void show() const { std::cout << x; }
  std::string text() const;
  friend std::ostream& operator<<(std::ostream& out, const Vector& v) { return out << v.x; }

 private:
  void upload(cudaGraphicsResource_t resource) { throw std::runtime_error("no"); }
};
std::string Vector::text() const { return std::to_string(x); }

inline float scale(float x) { return std::stof("2") * x; }
__device__ float scale(float x) { return 3 * x; }
__device__ float scale(curandState* state) { return curand_uniform(state); }

template <class T>
__device__ T only_integers(T x) {
  static_assert(std::is_integral_v<T>);
  return x;
}
__device__ float operator-(Vector v) { return only_integers(v.x); }

CHECKS(first) {
  const float data = one, scene = 2;
  CHECK(Vector(data, scene).sum() == 3 && scale(data) == 3 && only_integers(one) == 1);
  CHECK(sizeof(Vector) == 8 && __half2float(half(2.0f)) == 2);
}

int main(int argc, char** argv) try {
  thrust::device_vector<int> report(2);
  first<<<1, 1>>>(thrust::raw_pointer_cast(report.data()), 1);
  #pragma omp parallel for
  for (auto&& [a, b] : std::views::zip(x, y)) co_await this is not C++;
} catch (...) {
  return 1;
}

REGISTER_KERNEL(first)
CHECKS(last) { CHECK(one == 1); }
