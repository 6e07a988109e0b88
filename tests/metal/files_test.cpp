#include <fmt/core.h>

#include "metal/evaluate.hpp"
#include "support/files.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

float result_of(const Kernel& kernel) {
  const Array out = Array::zeros({1}, Dtype::float32);
  kernel({out}, {.total_threads = 1});
  return values_of(out)[0];
}

constexpr const char* templates = R"(
  template <class T, int N = 1> kernel void fill(device float* x) { *x = sizeof(T) * N; }
  template [[host_name("fill_" "half")]] kernel void fill<half, 3>(device float*);
  template [[host_name("fill_long")]] [[kernel]] decltype(fill<long>) fill<long>;
  template kernel void fill<vec<char, 2>, 5>(device float*);
  template <> [[host_name("special")]] kernel void fill<bool, 0>(device float* x) { *x = -1; }
  namespace outer { kernel void plain(device float* x) { *x = 9; } }
  kernel void caller(device float* x);
  kernel void caller(device float* x) { outer::plain(x); *x += 1; })";

TEST(Kernels, AreListedAndFoundByName) {
  const Module module = metal_module(templates);
  EXPECT_THAT(module.kernel_names(), ElementsAre("fill_half", "fill_long", "fill<vec<char, 2>, 5>",
                                                 "special", "outer::plain", "caller"));
  Floats results;
  for (const std::string& name : module.kernel_names()) results.push_back(result_of(module[name]));
  EXPECT_EQ(results, (Floats{6, 8, 10, -1, 9, 10}));
}

TEST(Kernels, TemplatesTakeArgumentsInTheName) {
  const Module module = metal_module(templates);
  EXPECT_EQ(result_of(module["fill<float, 4>"]), 16);
  EXPECT_EQ(result_of(module["fill<float4>"]), 16);
  EXPECT_EQ(result_of(module["fill<half,3>"]), 6);
  EXPECT_THAT([&] { module["fill<flot>"]; }, throws<CompileError>("<kernel name>:1:6", "flot"));
  EXPECT_THROW(module["fill<int>); kernel void k() {} auto x = (fill<int>"], LaunchError);
  EXPECT_THROW(module["missing<int>"], LaunchError);
  EXPECT_THAT([] { metal_module("template <int> kernel void k();")["k<1>"]; },
              throws<CompileError>("has no definition"));
}

TEST(Kernels, OnlyTheOneAskedForIsInstantiated) {
  std::string source =
      "template <int N> kernel void k(device float* x) { static_assert(N == 1234); *x = N; }\n";
  for (int n = 0; n < 3000; ++n) {
    source += fmt::format("template [[host_name(\"k{0}\")]] kernel decltype(k<{0}>) k<{0}>;\n", n);
  }
  const Module module = metal_module(source);
  EXPECT_EQ(module.kernel_names().size(), 3000);
  EXPECT_EQ(result_of(module["k1234"]), 1234);
  EXPECT_THAT([&] { module["k7"]; }, throws<CompileError>("static assertion"));
}

TEST(Kernels, ThatAreRefusedLeaveTheOthersRunning) {
  const Module module = metal_module(R"(#include <metal_tensor>
    #include <MetalPerformancePrimitives/MetalPerformancePrimitives.h>
    using namespace mpp::tensor_ops;
    constexpr sampler s(coord::normalized);
    struct Images { texture2d<float> first; };
    float shade(Images images) { return images.first.sample(s, float2(0)).x; }
    vertex float4 corner(uint id [[vertex_id]]) { return 0; }
    [[fragment]] float4 colour() { return 1; }
    kernel void textured(metal::texture2d<float, access::write> t [[texture(0)]]) {}
    kernel void indirect(device float* x, constant Images& images) { *x = shade(images); }
    kernel void tensors(tensor<device half, dextents<int, 2>> t) {}
    kernel void precise(device float* x) { double d = *x; *x = d * d; }
    kernel void assembly(device float* x) { asm("nop"); }
    kernel void fine(device float* tensor) { float s = 3; *tensor = s; })");
  EXPECT_EQ(result_of(module["fine"]), 3);
  const auto asking = [&](const char* name) { return [&module, name] { module[name]; }; };
  EXPECT_THAT(asking("textured"), throws<CompileError>(":9:33:", "textures", "'texture2d'"));
  EXPECT_THAT(asking("indirect"), throws<CompileError>(":5:21:", "textures"));
  EXPECT_THAT(asking("tensors"), throws<CompileError>(":11:", "tensors are not supported"));
  EXPECT_THAT(asking("precise"), throws<CompileError>(":12:51:", "double is not supported"));
  EXPECT_THAT(asking("assembly"), throws<CompileError>(":13:45:", "inline assembly"));
}

TEST(Includes, AreSearchedBesideTheFileAndThenInTheFolders) {
  const TemporaryFolder folder;
  const auto file = folder.write("süd/k.metal",
                                 "#include \"parts/a.h\"\n#include \"./parts/a.h\"\n"
                                 "kernel void k(device float* x) { *x = a * SCALE(2); }");
  folder.write("lib/parts/a.h",
               "\xEF\xBB\xBF#pragma once\r\n#include \"b.h\"\r\nconstant int a = b;");
  folder.write("lib/parts/b.h", "constant int b = 1;");
  const CompileOptions options{.defines = {{"SCALE(n)", "(5 * n)"}},
                               .include_dirs = {folder.path() / "lib"}};
  EXPECT_EQ(result_of(load(file, options)["k"]), 10);

  folder.write("lib/parts/b.h", "constant int b = 2;");
  EXPECT_EQ(result_of(load(file, options)["k"]), 20);

  // A file that was missing, in a folder that was missing, now comes first.
  folder.write("süd/parts/a.h", "#pragma once\nconstant int a = 3;");
  EXPECT_EQ(result_of(load(file, options)["k"]), 30);
}

TEST(Includes, ThatAppearChangeHasInclude) {
  const TemporaryFolder folder;
  const auto file = folder.write("k.metal",
                                 "kernel void k(device float* x) {\n"
                                 "#if __has_include(\"extra/a.h\")\n*x = 1;\n#endif\n}");
  EXPECT_EQ(result_of(load(file)["k"]), 0);
  folder.write("extra/a.h", "");
  EXPECT_EQ(result_of(load(file)["k"]), 1);
}

}  // namespace
}  // namespace crosswarp::test
