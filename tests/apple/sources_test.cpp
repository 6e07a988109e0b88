// What becomes of a source on its way to Apple's compiler. These run on the stand-in, and on a Mac.
#include <fmt/format.h>

#include "apple/support.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

std::vector<int> results_of(const Kernel& kernel, std::int64_t count = 1) {
  const Array out = Array::zeros({count}, Dtype::int32, "metal");
  kernel({out}, {.total_threads = 1});
  return fetched(out);
}

TEST(MetalSources, BringTheirIncludesAndDefines) {
  const TemporaryFolder folder;
  folder.write("lib/once.h", "#pragma once\n#include \"../guarded.h\"\nconstant int a = 1; // \\");
  folder.write("guarded.h",
               "#ifndef G\n#define G\n#include <once.h>\nconstant int b = 20;\n#endif");
  folder.write("again.h", "total += STEP; // caf\xe9\n");
  folder.write("apple.h", "constant int c = 300;");
  const auto file = folder.write("a \"b\".metal", R"(
    #include <once.h>
    #  include "lib/once.h"  /* twice,
       on purpose */
    #if !defined(__CROSSWARP__) && __has_include("apple.h")
    #include "apple.h"
    #elif 0
    #include "missing.h"
    #else
    constant int c = 0;
    #endif
    #define AGAIN "again.h"
    kernel void k(device int* out) {
      int total = a + b + c;
      #include "again.h"
      #include AGAIN
      out[0] = total;
      out[1] = __LINE__;
    })");
  const Module module =
      load(file, {.defines = {{"STEP", "2000"}}, .include_dirs = {folder.path() / "lib"}});
  EXPECT_THAT(results_of(module["k"], 2), ElementsAre(4321, 18));
}

TEST(MetalSources, AreRefusedIfAnIncludeHasChanged) {
  const TemporaryFolder folder;
  folder.write("value.h", "constant int value = 1;");
  const Kernel kernel = load(folder.write(
      "k.metal", "#include \"value.h\"\nkernel void k(device int* out) { *out = value; }"))["k"];
  folder.write("value.h", "constant int value = 2;");
  EXPECT_THAT([&] { results_of(kernel); }, throws<CompileError>("value.h has changed"));
}

TEST(MetalSources, NameTheirInstancesInAnyWay) {
  const Module module = metal_module(R"(
    namespace space {
    template <class T, int N> kernel void k(device int* out) { *out = 10 * sizeof(T) + N; }
    template <> kernel void k<char, 9>(device int* out) { *out = -1; }
    template <> [[host_name("special")]] kernel void k<char, 8>(device int* out) { *out = -2; }
    template kernel void k<short, 1>(device int*);
    kernel void plain(device int* out) { *out = -3; }
    }
    #define INSTANCE(name, N) \
      template [[host_name(name)]] kernel void space::k<int, N>(device int*);
    #define BOTH INSTANCE("one", 1) INSTANCE("two", 2)
    BOTH;
    INSTANCE("three", 3))");
  const std::pair<const char*, int> instances[] = {{"two", 42},
                                                   {"three", 43},
                                                   {"space::k<int, 3>", 43},
                                                   {"space::k<half4, 5>", 85},
                                                   {"space::k<short, 1>", 21},
                                                   {"space::k<char, 9>", -1},
                                                   {"special", -2},
                                                   {"space::k<char, 8>", -2},
                                                   {"space::plain", -3}};
  for (const auto& [name, value] : instances) {
    EXPECT_THAT(results_of(module[name]), ElementsAre(value)) << name;
  }
}

TEST(MetalSources, LoseTheKernelsThatAreNotWanted) {
  const Module module = metal_module(R"(
    kernel void wide(device int* out) {
    #define SEVEN 7
      *out = double(1);
    }
    kernel void narrow(device int* out) { *out = SEVEN; })");
  EXPECT_THAT(results_of(module["narrow"]), ElementsAre(7));
}

TEST(MetalSources, GetFunctionConstantsOfEachType) {
  const Module module = metal_module(
      R"(
    constant bool b [[function_constant(0)]];
    constant half h [[function_constant(7)]];
    constant short3 s [[function_constant(2)]];
    namespace inner { constant ulong u [[function_constant(3)]]; }
    constant float unset [[function_constant(4)]];
    constant bool never = !b;
    kernel void k(device int* absent [[function_constant(never)]], device int* out) {
      out[0] = b, out[1] = h * 2, out[2] = s.z, out[3] = inner::u >> 40;
      out[4] = is_function_constant_defined(unset);
    })",
      {.constants = {{"b", true}, {"7", 1.5}, {"s", -4}, {"u", 5LL << 40}}});
  EXPECT_THAT(results_of(module["k"], 5), ElementsAre(1, 3, -4, 5, 0));
}

TEST(MetalSources, WithTooManyBuffersAreRefusedAtTheParameter) {
  std::string source = "kernel void k(device int* out";
  for (int i = 1; i <= 31; ++i) source += fmt::format(",\nconstant int& p{}", i);
  EXPECT_THAT([&] { metal_function(source + ") {}").info("metal"); },
              throws<CompileError>(":32:", "'p31'", "0 to 30"));
}

TEST(MetalSources, KeepTheirLinesInApplesErrors) {
  const TemporaryFolder folder;
  folder.write("lenient.h", "\n\ninline int first(int* x) { return *x; }\n");
  const Module module = load(folder.write(
      "k.metal", "#include \"lenient.h\"\nkernel void k(device int* out) { *out = first(out); }"));
  EXPECT_THAT([&] { results_of(module["k"]); },
              throws<CompileError>("Apple's compiler refused kernel 'k'", "lenient.h:3:"));
}

TEST(MetalSources, MustHaveTheSameParametersThere) {
  const Kernel kernel = metal_function(
      "#ifdef __CROSSWARP__\nusing T = int;\n#else\nusing T = long;\n#endif\n"
      "kernel void k(device T* out) { *out = 1; }");
  EXPECT_THAT([&] { results_of(kernel); }, throws<CompileError>("without __CROSSWARP__"));
}

TEST(CudaOnMetal, GetsItsVariablesAndSharedMemory) {
  const Module module = compile(R"(
    __constant__ int table[2] = {5, 6};
    __device__ int total;
    __device__ double wide = 2;
    __global__ void k(int* out) {
      extern __shared__ int shared[];
      shared[threadIdx.x] = table[threadIdx.x];
      __syncthreads();
      if (threadIdx.x == 0) *out = total += 10 * shared[0] + shared[1];
    }
    __global__ void narrow(int* out) { *out = wide; })",
                                {.language = Language::cuda});
  const Array out = Array::zeros({1}, Dtype::int32, "metal");
  module.variable("total").elements<int>()[0] = 100;
  module["k"]({out}, {.groups = 1, .group_size = 2, .shared_bytes = 8});
  EXPECT_THAT(fetched(out), ElementsAre(156));
  EXPECT_THAT(fetched(module.variable("total")), ElementsAre(156));
  EXPECT_THAT([&] { results_of(module["narrow"]); }, throws<CompileError>("Metal has no double"));
}

TEST(MetalBodies, HaveMlxsTypesAndFunctions) {
  const BodyKernel kernel = metal_kernel(
      {.name = "prelude", .input_names = {"x", "z"}, .output_names = {"out"}, .source = R"(
    static_assert(is_same_v<decltype(fast::exp(x[0]) + max(x[0], x[1])), bfloat16_t>, "");
    complex64_t w = z[0] * z[0] + 1;
    w /= 2;
    const uint lane = thread_position_in_grid.x;
    const float values[] = {float(simd_sum(sqrt(x[lane]))), float(w), w.imag, 1e30f * log1p(1e-30f),
                            float(simd_shuffle_down(long(lane) << 40, 1) >> 40),
                            float(Limits<half>::finite_min), float(Limits<short>::min),
                            float(Limits<bfloat16_t>::min < -1e38f)};
    for (int i = 0; i < 8 && lane == 0; ++i) out[i] = values[i];)"});
  const std::vector<Array> out =
      kernel({.inputs = {array_of({9.0F, 16.0F}).astype(Dtype::bfloat16),
                         Array::full({1}, std::complex<double>(2, 1), Dtype::complex64)},
              .grid = 2,
              .threadgroup = 2,
              .output_shapes = {{8}},
              .output_dtypes = {Dtype::float32},
              .device = "metal"});
  EXPECT_THAT(values_of(out[0]), ElementsAre(7, 2, 2, testing::FloatEq(1), 1, -65504, -32768, 1));
}

}  // namespace
}  // namespace crosswarp::test
