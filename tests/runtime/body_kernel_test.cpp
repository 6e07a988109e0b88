#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A kernel from `x` to `y`, in which `i` is the thread's position.
BodyKernel unary(const std::string& body, BodyKernelOptions options = {}) {
  options.name = "unary";
  options.input_names = {"x"};
  options.output_names = {"y"};
  options.source = "uint i = thread_position_in_grid.x;\n" + body;
  return metal_kernel(std::move(options));
}

/// A thread for each element of `x`, and an output like it.
BodyCall call_on(const Array& x) {
  return {.inputs = {x},
          .grid = x.size(),
          .threadgroup = 256,
          .output_shapes = {x.shape()},
          .output_dtypes = {x.dtype()}};
}

std::vector<float> run(const BodyKernel& kernel, const BodyCall& call) {
  return values_of(kernel(call).at(0));
}

auto running(const BodyKernel& kernel, const BodyCall& call) {
  return [=] { kernel(call); };
}

TEST(BodyKernel, TwoKernelsWithOneNameRunTheirOwnCode) {
  EXPECT_THAT(run(unary("y[i] = x[i] + 1;"), call_on(iota({2}))), ElementsAre(1, 2));
  EXPECT_THAT(run(unary("y[i] = x[i] + 2;"), call_on(iota({2}))), ElementsAre(2, 3));
  for (const int step : {3, 4}) {
    const std::string header = "constant int step_size = " + std::to_string(step) + ";";
    EXPECT_THAT(run(unary("y[i] = step_size;", {.header = header}), call_on(iota({1}))),
                ElementsAre(step));
  }
}

TEST(BodyKernel, OneKernelTakesEveryDtypeSideBySide) {
  const BodyKernel kernel = unary("y[i] = x[2 - i];");
  for (int round = 0; round < 2; ++round) {
    for (int dtype = 0; dtype <= static_cast<int>(Dtype::complex64); ++dtype) {
      if (static_cast<Dtype>(dtype) == Dtype::float64) continue;
      const Array x = array_of({1, 1, 0}).astype(static_cast<Dtype>(dtype));
      EXPECT_THAT(run(kernel, call_on(x)), ElementsAre(0, 1, 1)) << name_of(x.dtype());
    }
  }
  EXPECT_THAT(running(kernel, call_on(iota<double>({3}))), throws<LaunchError>("'x'", "float64"));
}

TEST(BodyKernel, AFloatMayBeAssignedToABfloatOutput) {
  BodyCall call = call_on(array_of({1.5F, 257.0F}));
  call.output_dtypes = {Dtype::bfloat16};
  EXPECT_THAT(run(unary("y[i] = x[i];"), call), ElementsAre(1.5, 256));
}

TEST(BodyKernel, TheSizeOfAnInputDecidesHowItIsPassed) {
  const BodyKernel kernel = unary("y[i] = how(x);", {.header = R"(
    int how(float) { return 0; }
    int how(const constant float*) { return 1; }
    int how(const device float*) { return 2; })"});
  EXPECT_EQ(run(kernel, call_on(iota({}))).at(0), 0);
  EXPECT_EQ(run(kernel, call_on(iota({7}))).at(0), 1);
  EXPECT_EQ(run(kernel, call_on(iota({8}))).at(0), 2);
}

TEST(BodyKernel, TemplateArgumentsAreRealParameters) {
  const BodyKernel kernel =
      unary("if constexpr (NEGATE) y[i] = -T(x[i] * N); else y[i] = T(x[i] * N);",
            {.header = "struct Unaffected { int N, T; };"});
  BodyCall call = call_on(array_of({1.25F}));
  call.template_arguments = {{"T", Dtype::int32}, {"N", -2}, {"NEGATE", true}};
  EXPECT_THAT(run(kernel, call), ElementsAre(2));
  call.template_arguments = {{"T", Dtype::float32}, {"N", 3}, {"NEGATE", false}};
  EXPECT_THAT(run(kernel, call), ElementsAre(3.75));
}

TEST(BodyKernel, ViewsGiveTheirOwnStridesOrThoseOfTheCopy) {
  const std::string body =
      "y[i] = x[elem_to_loc<int64_t>(i, x_shape, x_strides, x_ndim)] + 10 * x_strides[1];";
  const BodyCall reversed = call_on(strided(iota({12}), {2, 2}, {-6, -2}, 11));
  EXPECT_THAT(run(unary(body), reversed), ElementsAre(21, 19, 15, 13));
  EXPECT_THAT(run(unary(body, {.ensure_row_contiguous = false}), reversed),
              ElementsAre(-9, -11, -15, -17));
}

TEST(BodyKernel, AShapeThatDoesNotFitAnIntIsRefused) {
  BodyCall call = call_on(iota({1}));
  call.inputs = {strided(iota({1}), {1LL << 31}, {0})};
  EXPECT_THAT(running(unary("y[i] = x_shape[0];", {.ensure_row_contiguous = false}), call),
              throws<LaunchError>("x_shape", "2147483648"));
}

TEST(BodyKernel, AnUnalignedOrReadOnlyInputIsSafe) {
  alignas(4) const std::array<std::uint8_t, 40> bytes = {9, 1, 1, 0, 0};
  const auto view = [&](int offset) {
    return Array::view(const_cast<std::uint8_t*>(bytes.data()) + offset, {8}, Dtype::int32,
                       {.read_only = true});
  };
  const BodyKernel kernel = unary("y[i] = x[i]; ((device int*)x)[i] = 0;");
  EXPECT_EQ(run(kernel, call_on(view(1))).at(0), 0x101);
  EXPECT_EQ(run(kernel, call_on(view(0))).at(0), 0x10109);
  EXPECT_EQ(values_of(view(0)).at(0), 0x10109);
}

TEST(BodyKernel, TheGridCountsThreadsAndClampsTheGroup) {
  BodyCall call = call_on(iota({5}));
  call.grid = 3;
  call.init_value = -1;
  const BodyKernel kernel = unary("y[i] = dispatch_threads_per_threadgroup.x;");
  EXPECT_THAT(run(kernel, call), ElementsAre(3, 3, 3, -1, -1));
  call.grid = call.threadgroup = 0;
  EXPECT_THAT(run(kernel, call), ElementsAre(-1, -1, -1, -1, -1));
}

TEST(BodyKernel, AtomicOutputsStartFromTheInitialValue) {
  BodyCall call = call_on(iota({1000}));
  call.output_shapes = {{2}};
  call.init_value = 5;
  const BodyKernel kernel =
      unary("atomic_fetch_add_explicit(&y[i % 2], x[i], memory_order_relaxed);",
            {.atomic_outputs = true});
  EXPECT_THAT(run(kernel, call), ElementsAre(5 + 499 * 500, 5 + 500 * 500));
}

TEST(BodyKernel, MayHaveManyParameters) {
  BodyKernelOptions options{
      .name = "3_many", .output_names = {"y", "z"}, .source = "z[0] = 7; y[0] = 0"};
  BodyCall call{.output_shapes = {{}, {1}}, .output_dtypes = {Dtype::float32, Dtype::int8}};
  for (int i = 0; i < 60; ++i) {
    options.input_names.push_back("x" + std::to_string(i));
    options.source += " + x" + std::to_string(i);
    call.inputs.push_back(Array::full({}, i, Dtype::int32));
  }
  options.source += "; // no line break follows \\";
  const std::vector<Array> outputs = metal_kernel(options)(call);
  EXPECT_THAT(values_of(outputs.at(0)), ElementsAre(59 * 30));
  EXPECT_THAT(values_of(outputs.at(1)), ElementsAre(7));
}

TEST(BodyKernel, ErrorsPointAtTheUsersOwnLine) {
  const BodyCall call = call_on(iota({1}));
  EXPECT_THAT(running(unary("\n  y[i] = missing;", {.header = "\n\n\n"}), call),
              throws<CompileError>("<body of unary>:3:10", "missing"));
  EXPECT_THAT(running(unary("", {.header = "\nint f() { return absent; }"}), call),
              throws<CompileError>("<header of unary>:2:18", "absent"));
}

TEST(BodyKernel, IndexingA0dInputGetsAHint) {
  const BodyCall call = call_on(iota({}));
  EXPECT_THAT(running(unary("y[i] = x[0];"), call),
              throws<CompileError>("'x' is 0-d", "reference"));
  EXPECT_THAT(running(unary("y[i] = x_shape[0];"), call), throws<CompileError>("'x' is 0-d"));
  EXPECT_THAT(running(unary("y[i] = 2*x + missing;"), call),
              testing::ThrowsMessage<CompileError>(Not(HasSubstr("0-d"))));
}

TEST(BodyKernel, RefusesBadNames) {
  const auto making = [](std::string name, std::string input, std::string output) {
    return [options = BodyKernelOptions{std::move(name), {std::move(input)}, {std::move(output)}}] {
      metal_kernel(options);
    };
  };
  EXPECT_THAT(making("my kernel", "x", "y"), throws<LaunchError>("'my kernel'", "identifier"));
  for (const char* name : {"", "2x", "a-b", "x;", "{}", "device"}) {
    EXPECT_THAT(making("k", name, "y"),
                throws<LaunchError>("input", "'" + std::string(name) + "'"));
  }
  EXPECT_THAT(making("k", "x", "x"), throws<LaunchError>("'x' is repeated"));
  EXPECT_THAT([] { metal_kernel({.name = "k"}); }, throws<LaunchError>("at least one output"));
  BodyCall call = call_on(iota({1}));
  call.template_arguments = {{"x", 1}};
  EXPECT_THAT(running(unary(""), call), throws<LaunchError>("'x' is repeated", "template"));
}

TEST(BodyKernel, RefusesBadCalls) {
  const auto with = [](auto member, const auto& value) {
    BodyCall call = call_on(iota({1}));
    call.*member = value;
    return running(unary("y[i] = x[i] + 1;"), call);
  };
  EXPECT_THAT(with(&BodyCall::inputs, std::vector<Array>()),
              throws<LaunchError>("inputs", "1 entry (x)", "has 0"));
  EXPECT_THAT(with(&BodyCall::output_dtypes, std::vector<Dtype>(2)),
              throws<LaunchError>("output_dtypes", "has 2"));
  EXPECT_THAT(with(&BodyCall::output_shapes, std::vector<Shape>{{-3}}),
              throws<LaunchError>("'y'", "(-3)"));
  EXPECT_THAT(with(&BodyCall::grid, -1), throws<LaunchError>("grid", "-1"));
  EXPECT_THAT(with(&BodyCall::threadgroup, 2048), throws<LaunchError>("threadgroup", "1024"));
}

TEST(BodyKernel, WritesToGivenOutputs) {
  const BodyKernel kernel = unary("if (i > 0) y[i] = i;");
  BodyCall call = call_on(iota({3}));
  call.init_value = 7;
  call.outputs = {Array::zeros({3}, Dtype::float32)};
  kernel(call);
  EXPECT_THAT(values_of(call.outputs[0]), ElementsAre(7, 1, 2));
  call.outputs = {Array::zeros({2}, Dtype::float32)};
  EXPECT_THAT([&] { kernel(call); }, throws<LaunchError>("'y'", "shape (3)"));
}

TEST(BodyKernel, VerbosePrintsTheGeneratedSource) {
  BodyCall call = call_on(iota({1}));
  call.verbose = true;
  testing::internal::CaptureStdout();
  unary("y[i] = x[i] + 1;")(call);
  EXPECT_THAT(testing::internal::GetCapturedStdout(),
              testing::AllOf(HasSubstr("const constant float* x"), HasSubstr("y[i] = x[i] + 1;")));
}

}  // namespace
}  // namespace crosswarp::test
