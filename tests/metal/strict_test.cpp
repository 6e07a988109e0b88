// The expected verdicts come from the Metal Shading Language specification, version 4.0.
#include "metal/evaluate.hpp"

namespace crosswarp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string error_of(const std::string& source, bool strict = true) {
  try {
    const Module module = compile(source, {.strict = strict});
    for (const std::string& name : module.kernel_names()) module[name];
  } catch (const CompileError& error) {
    return error.what();
  }
  return "no error";
}

// Line 1 has the declarations, and line 2 the body.
std::string file_of(const std::string& declarations, const std::string& body) {
  return "#include <metal_stdlib>\nusing namespace metal;\n#line 1\n" + declarations +
         "\nkernel void k(device float* x, constant float* c, threadgroup float* t, device int* n) "
         "{ " +
         body + "\n}";
}

struct Case {
  std::string declarations;
  std::string body;
  int line;
  std::string words;
};

// Each source also compiles without strict mode, so it is strict mode that refuses it.
void expect_refusals(std::initializer_list<Case> cases) {
  for (const auto& [declarations, body, line, words] : cases) {
    const std::string source = file_of(declarations, body);
    SCOPED_TRACE(source);
    EXPECT_EQ(error_of(source, /*strict=*/false), "no error");
    EXPECT_THAT(error_of(source), AllOf(StartsWith("<source>:" + std::to_string(line) + ":"),
                                        HasSubstr(words), HasSubstr("[strict]")));
  }
}

TEST(Strict, RefusesTheCppThatMetalLacks) {
  expect_refusals({
      {"double unused(double d) { return d; }", "", 1, "no 'double'; use float"},
      {"", "unsigned long long big = 1;", 2, "no 'long long'; use long"},
      {"", "goto end; end:;", 2, "no 'goto'"},
      {"", "register int i = 0;", 2, "no 'register'"},
      {"", "int i; new (&i) int(3);", 2, "no 'new'"},
      {"struct A { virtual int f(); };", "", 1, "no 'virtual'"},
      {"struct A {}; struct B : A {};", "", 1, "no derived classes"},
      {"", "*x = noexcept(*x);", 2, "noexcept operator"},
      {"", "here: *x = 1;", 2, "no labels"},
      {"", "float none[0];", 2, "no arrays of length 0"},
      {"struct A { int size; float rest[]; };", "", 1, "no flexible array members"},
      {"", "int vertex = 1;", 2, "'vertex' is a keyword"},
      {"int main() { return 0; }", "", 1, "named 'main'"},
      {"", "int narrow{*x};", 2, "narrowed"},
      {"", "float2 pair{n[0], n[1]};", 2, "narrowed"},
  });
}

TEST(Strict, RefusesCppNewerThan17) {
  expect_refusals({
      {"template <class T> concept Any = true;", "", 1, "no 'concept'"},
      {"consteval int one() { return 1; }", "", 1, "no 'consteval'"},
      {"float twice(auto v) { return 2 * v; }", "", 1, "`auto` parameter"},
      {"struct A { int f(this A) { return 1; } };", "", 1, "explicit `this`"},
      {"struct A { int operator[](int, int) { return 1; } };", "", 1, "C++17"},
      {"template <float F> struct A {};", "", 1, "C++17"},
      {"struct A { int a, b; };", "A a(1, 2);", 2, "C++17"},
      {"struct A {}; bool operator==(A, A) { return true; }", "*x = A() != A();", 2, "operator!="},
  });
}

TEST(Strict, WantsAnAddressSpaceOnEachPointerAndReference) {
  expect_refusals({
      {"void f(float* p) {}", "", 1, "a pointer must name an address space"},
      {"void f(const float& r) {}", "", 1, "a reference must name an address space"},
      {"template <class T> void f(T& r) {}", "", 1, "a reference must name"},
      {"void f(thread float* a, float* b) {}", "", 1, "a pointer must name"},
      {"struct A { int* p; };", "", 1, "a pointer must name"},
      {"", "float v[2] = {}; for (auto& e : v) e = 1;", 2, "a reference must name"},
      {"", "float v; *(int*)&v = 1;", 2, "a pointer must name"},
  });
}

TEST(Strict, KeepsAddressSpacesApart) {
  expect_refusals({
      {"void f(thread float* p) {}", "f(x);", 2, "a device pointer cannot become a thread one"},
      {"void f(thread const float& r) {}", "f(*c);", 2, "a constant reference cannot"},
      {"", "thread float* p = (thread float*)t;", 2, "a threadgroup pointer cannot"},
      {"", "float v; *(device float*)&v = 1;", 2, "a thread pointer cannot become a device"},
      {"template <class T> void f(thread T* p) {}", "f(x);", 1, "is given device memory"},
      {"struct A { float v; float get() { return v; } };", "*x = ((device A*)x)->get();", 2,
       "write `device` after its parameters"},
      {"struct A { int operator()() const { return 1; } }; constant A a{};", "*x = a();", 2,
       "object in constant memory"},
  });
}

TEST(Strict, WantsAConstructorForTheObjectsAddressSpace) {
  const std::string zeroed = "struct A { float v; constexpr A() : v(0) {} };";
  expect_refusals({
      {zeroed, "threadgroup A tile[4];", 2, "for which 'A' has no such constructor"},
      {zeroed + "struct B { A a[2]; };", "threadgroup array<B, 2> b;", 2, "for which 'A' has no"},
      {"struct A { float v; A() = default; };", "threadgroup A a;", 2, "with `threadgroup` after"},
      {"struct A { float v; constexpr A(float f) : v(f) {} }; constant A a{1};", "", 1,
       "with `constant` after"},
      {"struct A { A(const thread A&) = default; };", "A a = *(device A*)x;", 2,
       "a device reference cannot"},
  });
  EXPECT_EQ(error_of(file_of(R"(
    struct Plain { float v; };
    struct A {
      Plain plain;
      A() thread = default;
      A() threadgroup = default;
      constexpr A(float v) : plain{v} {}
      constexpr A(int v, int) constant : plain{float(v)} {}
    };
    constant A copied = A(1.0f);
    constant A direct(1, 2);)",
                             "threadgroup A tile[4]; threadgroup Plain plain[4];")),
            "no error");
}

TEST(Strict, KeepsFunctionConstantsOutOfConstantExpressions) {
  const std::string size =
      "constant int size [[function_constant(0)]];"
      "constant bool has = is_function_constant_defined(size);";
  expect_refusals({
      {size, "float tile[size + 1];", 2, "an array's size cannot depend on 'size'"},
      {size + "constant int more = size + 1;", "threadgroup float tile[more];", 2, "on 'more'"},
      {size + "template <int N> void f() {}", "f<size>();", 2, "a template argument cannot"},
      {size, "constexpr bool known = has;", 2, "constexpr variable"},
      {size, "if constexpr (size > 1) *x = 1;", 2, "cannot depend on 'size'"},
      {size, "switch (*n) { case size: *x = 1; }", 2, "cannot depend on 'size'"},
      {size, "static_assert(size < 9);", 2, "a static_assert cannot"},
      {"constant int far [[function_constant(65536)]];", "", 1, "an index from 0 to 65535"},
  });
  EXPECT_EQ(error_of(file_of(size + "kernel void f(device int* a [[function_constant(has)]]) {}",
                             "float bytes[sizeof(size)]; if (has) *x = size;")),
            "no error");
}

TEST(Strict, HasOnlyTheOverloadsThatTheSpecificationLists) {
  expect_refusals({
      {"", "*x = length(*x);", 2, "length only for vectors"},
      {"", "*x = select(float2(1), float2(2), int2(*n)).x;", 2, "by a vector of bool"},
      {"", "*n = as_type<ulong>(x);", 2, "as_type takes no pointers"},
      {"", "float v[64]; simdgroup_store(simdgroup_float8x8(1), v);", 2, "takes no thread memory"},
      {"", "simdgroup_half8x8 m; simdgroup_load(m, t);", 2, "between 'float' and 'half'"},
      {"",
       "atomic_compare_exchange_weak_explicit((device atomic_int*)n, n + 1, 1, "
       "memory_order_relaxed, memory_order_relaxed);",
       2, "the expected value must be in thread memory"},
  });
  EXPECT_THAT(
      error_of("#include <metal_stdlib>\nkernel void k(device float4* x) { *x = sqrt(*x); }"),
      HasSubstr("write metal::sqrt"));
}

TEST(Strict, KnowsWhereVariablesMayLive) {
  expect_refusals({
      {"constexpr int size = 4;", "", 1, "must be in the constant address space; add `constant`"},
      {"struct A { static constexpr int size = 4; };", "", 1, "a static member"},
      {"", "static const float table[2] = {1, 2};", 2, "cannot be static"},
      {"", "constant float table[2] = {1, 2};", 2, "cannot be `constant` in a function"},
      {"void f() { threadgroup float tile[4]; }", "", 1, "outside a kernel function"},
      {"kernel void other() {}", "other();", 2, "kernel 'other' cannot be called"},
  });
}

TEST(Strict, RefusesConversionsAndAddressesThatMetalLacks) {
  expect_refusals({
      {"", "bfloat b = *x;", 2, "convert 'float' to 'bfloat' implicitly"},
      {"bfloat f(float v) { return v; }", "", 1, "to 'bfloat' implicitly"},
      {"", "float4 v = 0; thread float* p = &v.y;", 2, "component has no address"},
      {"void f(thread float& r) {}", "float4 v = 0; f(v[1]);", 2, "cannot bind to a vector's"},
      {"thread float& f(thread float2& v) { return v.x; }", "", 1, "cannot bind to a vector's"},
      {"struct A { float v; };", "*n = as_type<int>(A{1});", 2, "as_type works on scalars"},
      {"", "*x = max(*x, 0);", 2, "max of 'float', 'int' is ambiguous"},
      {"", "*x = min(*n, 1u);", 2, "is ambiguous"},
      {"", "*x = sqrt(*n);", 2, "sqrt of 'int' is ambiguous"},
      {"", "*x = pow(half(*x), 2.0f);", 2, "is ambiguous"},
  });
}

TEST(Strict, HasOnlyApplesAtomicsAndSimdFunctions) {
  const std::string relaxed = ", 1, memory_order_relaxed);";
  expect_refusals({
      {"", "atomic_fetch_add_explicit((device atomic_ulong*)n" + relaxed, 2, "only 64-bit atomics"},
      {"", "atomic_fetch_add_explicit((threadgroup atomic_float*)t" + relaxed, 2,
       "'float' in threadgroup memory; use a compare-exchange loop"},
      {"", "atomic_fetch_max_explicit((device atomic_float*)x" + relaxed, 2, "compare-exchange"},
      {"", "atomic_fetch_add_explicit((device atomic<half>*)x" + relaxed, 2, "of 'half'"},
      {"", "atomic_max_explicit((device atomic_int*)n" + relaxed, 2, "only for atomic_ulong"},
      {"", "atomic_store_explicit((device atomic_int*)n, 1, memory_order_seq_cst);", 2,
       "must be memory_order_relaxed"},
      {"", "atomic_thread_fence(mem_flags::mem_device, memory_order_release);", 2, "a fence is"},
      {"", "auto a = (device atomic_int*)n; a[0] = a[1];", 2, "cannot be copied"},
      {"", "*x = simd_sum(long(*n));", 2, "no simd_sum of 'long'"},
      {"", "*x = simd_shuffle(bfloat(*x), 1);", 2, "convert it to float"},
      {"", "*x = quad_broadcast(*x > 0, 1);", 2, "of 'bool'"},
  });
}

TEST(Strict, RefusesWhatIsOurOwn) {
  expect_refusals({
      {"", "printf(\"%f\", *x);", 2, "no 'printf'"},
      {"", "*n = __cw_lane();", 2, "'__cw_lane' is Crosswarp's own"},
      {"", "*x = __builtin_elementwise_sqrt(*x);", 2, "is Clang's, not Metal's"},
      {"", "*n = __is_integral(int);", 2, "is Clang's, not Metal's"},
      {"#include <intrinsics.h>", "", 1, "<intrinsics.h> is Crosswarp's own header"},
  });
  EXPECT_THAT(error_of("kernel void k(device float* x) { *x = metal::sqrt(*x); }"),
              HasSubstr("'sqrt' needs `#include <metal_stdlib>`"));
  EXPECT_EQ(error_of(file_of("", "\n#ifdef __CROSSWARP__\nprintf(\"\");\n#endif")), "no error");
  EXPECT_THAT([] { compile("", {.language = Language::cuda, .strict = true}); },
              testing::ThrowsMessage<CompileError>(HasSubstr("`strict` is for Metal")));
}

std::string kernel_with_buffers(int count) {
  std::string parameters = "device int* b0";
  for (int i = 1; i < count; ++i) parameters += ", constant int& b" + std::to_string(i);
  return "kernel void wide(" + parameters + ") {}";
}

std::string kernel_with_floats(int count) {
  return "kernel void big(device float* x, uint i [[thread_position_in_grid]]) { threadgroup float "
         "tile[" +
         std::to_string(count) +
         "]; tile[i] = x[i]; "
         "threadgroup_barrier(mem_flags::mem_threadgroup); x[i] = tile[int(x[0])]; }";
}

TEST(Strict, HoldsKernelsToApplesRulesAndLimits) {
  expect_refusals({
      {"kernel void f(int i [[thread_position_in_grid]]) {}", "", 1, "cannot be 'int'"},
      {"kernel void f(uint a [[thread_position_in_grid]], uint3 b [[threads_per_grid]]) {}", "", 1,
       "same number of components"},
      {"kernel void f(uint a [[threads_per_grid]], uint b [[threads_per_grid]]) {}", "", 1,
       "which 'a' already gives"},
      {"kernel void f(uint a [[threads_per_simdgroup]], uint b [[thread_execution_width]]) {}", "",
       1, "which 'a' already gives"},
      {"kernel void f(device int* a [[buffer(31)]]) {}", "", 1, "only the indices 0 to 30"},
      {"kernel void f(device int* a [[buffer(1)]], device int* b [[buffer(1)]]) {}", "", 1,
       "as 'a' has"},
      {"kernel void f(threadgroup int* a [[buffer(0)]]) {}", "", 1, "use [[threadgroup(n)]]"},
      {kernel_with_buffers(32), "", 1, "'b31' is buffer argument 32"},
      {kernel_with_floats(8193), "", 1, "32772 bytes of threadgroup variables"},
  });
  EXPECT_EQ(error_of(file_of(kernel_with_buffers(31) + kernel_with_floats(8192), "")), "no error");
}

TEST(Strict, SaysWhichInstantiationIsAtFault) {
  const std::string source = file_of("template <class T> T f(float v) { return v; }",
                                     "*x = f<half>(1) + float(f<bfloat>(1));");
  EXPECT_THAT(error_of(source),
              AllOf(StartsWith("<source>:1:"), HasSubstr("note: in 'f<bfloat>', used here")));
}

TEST(Strict, AcceptsWhatMetalHasAndRunsIt) {
  const Module module = metal_module(R"(
    constexpr constant int count = 4;
    constant bool doubles [[function_constant(65534)]];
    typedef thread float Mine;
    struct Cell {
      static constexpr constant float start = 1;
      float4 value;
      float sum() const device { return value.x + value[1] + value.zw.x + value.a; }
      Cell() = default;
    };
    template <class T, int N> T total(thread const T (&values)[N], T thread* extra, Mine* more) {
      T sum = *extra + *more;
      for (thread const auto& value : values) sum += value;
      if constexpr (N > 1) return sum;
      return 0;
    }
    void step(device float*& p, float sums[2]) { p += int(sums[0]); }
    template <class... T> float add(T... v) { return (v + ...); }
    #pragma METAL internals : enable
    template <class T> struct Yes : metal::true_type {};
    #pragma METAL internals : disable
    template <class T>
    kernel void run(device Cell* cells [[buffer(2)]], device atomic<T>* out, ushort2 i [[thread_position_in_grid]],
                    uint lane [[thread_index_in_simdgroup]]) {
      threadgroup atomic_uint turns;
      atomic_store_explicit(&turns, 1, memory_order_relaxed);
      threadgroup float cleared[2] = {0};
      Cell copy = cells[0];
      cells[1] = copy;
      cells[1].value.xy += Cell::start;
      float values[count] = {cells[1].sum(), pow(copy.value.y, 2), fast::sqrt(count), lane > 0 ? cells[0].value.x : copy.value.z};
      float one = float(bfloat(1.0f));
      const auto twice = [&](float v) { return 2 * v * one; };
      atomic_fetch_add_explicit(out, twice(total(values, &one, &one)) + add(0, max(lane, 1u)), memory_order_relaxed);
      atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst);
    })",
                                     {.strict = true});
  const Array out = Array::zeros({1}, Dtype::float32);
  module["run<float>"]({iota({8}), out}, {.total_threads = 1});
  EXPECT_EQ(values_of(out), Floats{2 * (8 + 1 + 2 + 2 + 1 + 1) + 1});
}

}  // namespace
}  // namespace crosswarp::test
