#include "support/files.hpp"

#include "cuda/sources.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

float result_of(const Kernel& kernel) {
  const Array x = Array::zeros({1}, Dtype::float32);
  kernel({x}, {.groups = 1, .group_size = 1});
  return values_of(x)[0];
}

TEST(Files, HostCodeIsIgnored) {
  const Module module = load_cuda("host_code.cu");
  ASSERT_THAT(module.kernel_names(), ElementsAre("first", "last"));
  expect_checks_hold(module["first"]);
  expect_checks_hold(module["last"]);
  EXPECT_THAT(compile_cuda("std::map<int, int> table; int main() { nope; }").kernel_names(),
              testing::IsEmpty());
  EXPECT_THAT(compile_cuda("").kernel_names(), testing::IsEmpty());
}

TEST(Files, ACommentMayLookAlmostLikeDoxygens) {
  const Module module = compile_cuda("int a;  //< One.\n__global__ void k(float* x) { *x = 1; }");
  EXPECT_EQ(result_of(module["k"]), 1);
}

TEST(Files, InstalledHeadersAreNeverRead) {
  const TemporaryFolder folder;
  std::string source;
  for (const char* name : {"cuda_runtime.h", "vector", "stdio.h", "cuda_fp16.h", "cub/cub.cuh"}) {
    folder.write(name, "#error this header was read\n");
    source += std::string("#include <") + name + ">\n";
  }
  source += "__global__ void k(float* x) { *x = 1; }";
  EXPECT_EQ(result_of(compile_cuda(source, {.include_dirs = {folder.path()}})["k"]), 1);
}

TEST(Files, TakeDefinesAndIncludesAndNoticeANewHeader) {
  const TemporaryFolder folder;
  folder.write("beside.cuh", "__device__ float beside() { return 1; }");
  folder.write("other/far.cuh", "constexpr float far = 20;");
  const auto file = folder.write("k.cu", R"(
    #include "beside.cuh"
    #include <far.cuh>
    #include "later.h"
    #ifndef LATER
    #define LATER 0
    #endif
    __global__ void k(float* x) { *x = beside() + far + GIVEN + LATER + __CUDA_ARCH__ * 10; })");
  const CompileOptions options{.defines = {{"GIVEN", "300"}, {"__CUDA_ARCH__", "700"}},
                               .include_dirs = {folder.path() / "other"}};
  EXPECT_EQ(result_of(load(file, options)["k"]), 7321);
  folder.write("later.h", "#define LATER 50000");
  EXPECT_EQ(result_of(load(file, options)["k"]), 57321);
}

}  // namespace
}  // namespace crosswarp::test
