#include <gmock/gmock.h>

#include "crosswarp/body_kernel.hpp"
#include "crosswarp/error.hpp"
#include "kernel_lib/kernels.hpp"

namespace crosswarp::kernel_lib {
namespace {

// The file also asserts the result types of calls that mix types.
TEST(Overloads, AKernelsOwnWinWhereTheyDoInMetal) {
  std::vector<float> x(6, 3);
  load_kernels("overloads.metal")["call_overloads"]({Array::view(x)}, {.total_threads = 1});
  EXPECT_THAT(x, testing::ElementsAre(9, 4, 4, 7, 1, 3));
}

TEST(Overloads, BfloatMathsGivesBfloatInMlxBodies) {
  const BodyKernel kernel = metal_kernel({.name = "root",
                                          .input_names = {"x"},
                                          .output_names = {"y"},
                                          .source = "y[0] = metal::sqrt(x[0]);"});
  const std::vector<Array> outputs = kernel({.inputs = {Array::full({1}, 2, Dtype::bfloat16)},
                                             .output_shapes = {{1}},
                                             .output_dtypes = {Dtype::float32}});
  EXPECT_EQ(outputs[0].elements<float>()[0], 1.4140625f);
}

TEST(Overloads, CallsThatMetalRefusesAreRefusedByName) {
  for (const std::string call :
       {"exp(int2(1))", "max(float2(1), float3(1))", "max(half2(1), float2(1))", "clz(1.0f)",
        "pow(1.0f)", "simd_and(1.0f)"}) {
    const auto compile_call = [&] {
      compile("#include <metal_stdlib>\nkernel void f() { metal::" + call + "; }")["f"].info();
    };
    EXPECT_THAT(compile_call, testing::ThrowsMessage<CompileError>(testing::HasSubstr(
                                  "no matching function for call to '" + call.substr(0, 3))))
        << call;
  }
}

}  // namespace
}  // namespace crosswarp::kernel_lib
