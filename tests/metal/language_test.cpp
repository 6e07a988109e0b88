#include <array>
#include <span>

#include "metal/evaluate.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(AddressSpaces, AnObjectCallsTheMemberFunctionOfItsOwnSpace) {
  const std::string declarations = R"(
    template <class T> struct Where {
      T value;
      int operator()() const { return 1; }
      int operator()() const device;
      int operator()() const constant { return 3; }
      template <class U> operator U() thread { return 4; }
      template <class U> operator U() device { return 5; }
      template <class U> operator U() threadgroup { return 6; }
      float twice(device float* alias) device { value = 1; *alias = 7; return 2 * value; }
    };
    template <class T> int Where<T>::operator()() const device { return 2; })";
  EXPECT_EQ(evaluate(R"(
      const Where<float> fixed_own{};
      Where<float> own{};
      threadgroup Where<float> shared;
      device Where<float>& far = *(device Where<float>*)in;
      put(fixed_own()); put(own()); put(far()); put((*(constant Where<float>*)fixed)());
      put(float(own)); put(float(far)); put(float(shared)); put(far.twice(in + int(fixed[0])));)",
                     declarations),
            (Floats{1, 1, 2, 3, 4, 5, 6, 14}));
}

TEST(AddressSpaces, ChooseOverloadsAndMembers) {
  EXPECT_EQ(evaluate(R"(
    threadgroup float shared[1];
    threadgroup Box<int> shared_box;
    float own[1];
    auto carried = in + 1;
    put(where(own)); put(where(carried)); put(where(fixed)); put(where(shared));
    put(Box<int>().where()); put(((device Box<int>*)in)->where());
    put(((constant Box<int>*)fixed)->where()); put(shared_box.where());
    put(second(fixed)); put(copy(float2(5)).y);)",
                     R"(
    int where(const thread float*) { return 1; }
    int where(const device float*) { return 2; }
    int where(constant float*) { return 3; }
    int where(const threadgroup float*) { return 4; }
    template <class T> struct Box {
      T value;
      int where() const thread { return 1; }
      int where() device const { return 2; }
      int where() const constant;
      int where() const threadgroup { return 4; }
    };
    template <class T> int Box<T>::where() const constant { return 3; }
    float second(constant float values[2]) { return values[1]; }
    template <class T> T copy(const thread T& from) { T local = from; return local; })"),
            (Floats{1, 2, 3, 4, 1, 2, 3, 4, 1, 5}));
}

TEST(AddressSpaces, CastPointersAlias) {
  EXPECT_EQ(evaluate("in[0] = 5; *(device uint*)in = 0x40000000; put(in[0]);"), Floats{2});
}

TEST(Names, OfOpenClAndOfTheLibraryAreFree) {
  EXPECT_EQ(
      evaluate("float local = 1, global = 2, simd_sum = 3, tensor = 4, vertex = 5, module = 6;"
               "put(local + global + simd_sum + tensor + vertex + module);"),
      Floats{21});
}

TEST(Constants, StandInAnyOrderAndMayBeComputed) {
  EXPECT_EQ(evaluate("put(a + b + c); put(Table::values[int(in[1])]); put(root); put(unit);"
                     "put(Pair{1, 2}.b);",
                     R"(
    constant static constexpr int a = 1;
    static constexpr int constant b = 2;
    constexpr constant const int c = 4;
    struct Table { static constant constexpr float values[2] = {8, 9}; };
    constant constexpr float Table::values[2];
    constant float root = sqrt(16.0);
    constant float2 unit = normalize(float2(0, root));
    struct Pair { int a, b; Pair() = default; Pair() threadgroup = default; };)"),
            (Floats{7, 9, 4, 0, 1, 2}));
}

TEST(Functions, MayEndByCallingThemselves) {
  EXPECT_EQ(evaluate("int sum = 0; add_down(sum, in[4]); put(sum);",
                     "void add_down(thread int& sum, int n) {"
                     "  sum += n; if (n > 1) add_down(sum, n - 1); }"),
            Floats{10});
}

TEST(GroupMemory, InitialisersRunEachTimeTheyAreReached) {
  const Array out = Array::zeros({64}, Dtype::float32);
  metal_function(R"(kernel void k(device float* out, uint i [[thread_position_in_grid]]) {
    for (int round = 0; round < 2; ++round) {
      threadgroup float seen[65] = {100};
      seen[i + 1] += i;
      threadgroup_barrier(mem_flags::mem_threadgroup);
      out[i] += seen[0] + seen[64 - i];
      threadgroup_barrier(mem_flags::mem_threadgroup);
    }})")({out}, {.groups = 1, .group_size = 64});
  for (int i = 0; i < 64; ++i) EXPECT_EQ(values_of(out)[i], 2 * (100 + 63 - i));
}

TEST(Positions, ComeInEveryFormAndAtProgramScope) {
  const Array out = Array::zeros({16}, Dtype::int32);
  metal_function(R"(
    uint3 at [[thread_position_in_grid]];
    ushort quads [[dispatch_quadgroups_per_threadgroup]];
    bool is_last() { return all(at == uint3(49, 4, 0)); }
    kernel void k(device int* out, ushort2 local [[thread_position_in_threadgroup]],
                  [[threadgroup_position_in_grid]] uint group, ushort3 size [[threads_per_threadgroup]],
                  const uint2 whole [[dispatch_threads_per_threadgroup]],
                  uint3 groups [[threadgroups_per_grid]], uint2 total [[grid_size]],
                  uint origin [[grid_origin]], ushort index [[thread_index_in_threadgroup]],
                  uint lane [[thread_index_in_simdgroup]], uint warp [[simdgroup_index_in_threadgroup]],
                  uint quad_lane [[thread_index_in_quadgroup]], uint quad [[quadgroup_index_in_threadgroup]],
                  uint warps [[simdgroups_per_threadgroup]], uint width [[thread_execution_width]]) {
      if (!is_last()) return;
      const int all[] = {local.x, local.y, group, size.x, whole.x, groups.y, total.y, origin,
                         index, lane, warp, quad_lane, quad, warps, width, quads};
      for (int i = 0; i < 16; ++i) out[i] = all[i];
    })")({out}, {.total_threads = Size3(50, 5), .group_size = Size3(30, 3)});
  // The last group is 20 by 2, so its last thread is number 39.
  EXPECT_THAT(values_of<int>(out),
              ElementsAre(19, 1, 1, 20, 30, 2, 5, 0, 39, 7, 1, 3, 9, 2, 32, 23));
}

TEST(Parameters, AreDescribed) {
  const KernelInfo info = metal_function(R"(
    struct Options { float scale; long count; };
    [[kernel, max_total_threads_per_threadgroup(8 * 8)]]
    void k(device packed_half3* a [[buffer(3)]], constant float4x4& m, constant Options& options,
           device atomic_uint* counter, threadgroup float* scratch [[threadgroup(0)]],
           const device void* raw, uint i [[thread_position_in_grid]]) { a[i] = 1; })")
                              .info();
  EXPECT_EQ(info.max_group_size, 64);
  const auto is = [](const char* name, const char* type, ParameterKind kind,
                     std::optional<Dtype> dtype, unsigned components, unsigned bytes,
                     unsigned alignment, bool written) {
    return testing::FieldsAre(name, type, kind, dtype, components, bytes, alignment, written);
  };
  using enum ParameterKind;
  EXPECT_THAT(
      info.parameters,
      ElementsAre(is("a", "device packed_half3*", array, Dtype::float16, 3, 6, 2, true),
                  is("m", "constant float4x4&", value, Dtype::float32, 16, 64, 16, false),
                  is("options", "constant Options&", value, {}, 1, 16, 8, false),
                  is("counter", "device atomic_uint*", array, Dtype::uint32, 1, 4, 4, false),
                  is("scratch", "threadgroup float*", group_memory, Dtype::float32, 1, 4, 4, false),
                  is("raw", "const device void*", array, {}, 1, 1, 1, false)));
}

TEST(Parameters, TakeStructsAndGroupMemory) {
  struct alignas(8) Options {
    std::int32_t offset;
    alignas(8) std::array<float, 2> scale;
  };
  const Options options{5, {2, 3}};
  const Array out = Array::zeros({2}, Dtype::float32);
  metal_function(R"(
    struct Options { int offset; float2 scale; };
    kernel void k(device float* out, constant Options& o, threadgroup float* shared [[threadgroup(0)]],
                  uint i [[thread_position_in_grid]]) {
      shared[i] = o.offset + o.scale[i];
      threadgroup_barrier(mem_flags::mem_threadgroup);
      out[i] = shared[1 - i];
    })")({out, std::as_bytes(std::span(&options, 1))},
         {.groups = 1, .group_size = 2, .shared_bytes = 8});
  EXPECT_EQ(values_of(out), (Floats{8, 7}));
}

constexpr const char* constants = R"(
  enum { first = 10 };
  constant bool flag [[function_constant(first + 1)]];
  constant float scale [[function_constant(2)]];
  constant uchar extra [[function_constant(3)]];
  constant int amount = is_function_constant_defined(extra) ? extra : -1;)";

TEST(FunctionConstants, AreGivenByNameOrIndex) {
  const char* body = "put(flag); put(amount); if (flag) put(scale);";
  EXPECT_EQ(evaluate(body, constants, {.constants = {{"11", true}, {"scale", 0.1}, {"3", 200}}}),
            (Floats{1, 200, 0.1F}));
  EXPECT_EQ(evaluate(body, constants, {.constants = {{"flag", 0}}}), (Floats{0, -1}));
}

TEST(FunctionConstants, MustBeKnownPresentAndInRange) {
  const auto with = [](const std::map<std::string, Scalar>& values) {
    return [=] { evaluate("put(scale);", constants, {.constants = values}); };
  };
  EXPECT_THAT(with({}), throws<CompileError>("function constant 'scale' (index 2) has no value"));
  EXPECT_THAT(with({{"scael", 1}}), throws<CompileError>("'scael'", "flag, scale, extra"));
  for (const Scalar& value : {Scalar(256), Scalar(-1), Scalar(1.5)}) {
    EXPECT_THAT(with({{"scale", 1}, {"extra", value}}),
                throws<CompileError>(":5:18:", "'extra' was given", "cannot hold"));
  }
  EXPECT_THAT([] { evaluate("int n = 0; put(is_function_constant_defined(n));"); },
              throws<CompileError>("needs a [[function_constant]] variable"));
}

TEST(FunctionConstants, RemoveOptionalParameters) {
  const auto parameters = [](bool has_bias) {
    return metal_function(R"(
      constant bool has_bias [[function_constant(0)]];
      kernel void k(constant float& bias [[buffer(0), function_constant(has_bias)]], device float* x) {
        if (has_bias) *x += bias;
      })",
                          {.constants = {{"has_bias", has_bias}}})
        .info()
        .parameters.size();
  };
  EXPECT_EQ(parameters(true), 2);
  EXPECT_EQ(parameters(false), 1);
}

TEST(MathModes, ReachTheCodeAndKeepInfinities) {
  const auto code = [](MathMode mode) {
    return metal_function("kernel void k(device float* x) { x[0] = x[1] / x[2]; }",
                          {.math_mode = mode})
        .code(CodeFormat::llvm);
  };
  EXPECT_THAT(code(MathMode::safe), Not(HasSubstr("reassoc")));
  EXPECT_THAT(code(MathMode::relaxed), HasSubstr("reassoc"));
  EXPECT_EQ(evaluate("put(__CW_FAST_MATH__); put(in[1] - INFINITY < 0);", "",
                     {.math_mode = MathMode::fast}),
            (Floats{1, 1}));
}

}  // namespace
}  // namespace crosswarp::test
