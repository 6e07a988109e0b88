#include "metal/evaluate.hpp"
#include "support/files.hpp"

namespace crosswarp::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string error_of(const std::string& source, const CompileOptions& options = {}) {
  try {
    metal_function(source, options);
  } catch (const CompileError& error) {
    return error.what();
  }
  return "no error";
}

std::string error_in_body(const std::string& body) {
  return error_of("kernel void k(device float* x, constant float* c) {\n" + body + "}");
}

std::string repeated(const std::string& text, int count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST(Errors, ShowTheUsersLineAndPrintNothing) {
  const TemporaryFolder folder;
  const auto file = folder.write(
      "größe.metal", "\xEF\xBB\xBFkernel void k(device int* x) {\r\n\t/* é */ *x = nope;\r\n}");
  testing::internal::CaptureStderr();
  EXPECT_THAT([&] { load(file); },
              testing::ThrowsMessage<CompileError>(
                  file.string() + ":2:15: error: use of undeclared identifier 'nope'\n"
                                  "  \t/* é */ *x = nope;\n"
                                  "  \t             ^"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Errors, FollowLineDirectivesAndMacros) {
  EXPECT_THAT(error_in_body("#line 40 \"body\"\n  nope;"), StartsWith("body:40:3: error"));
  EXPECT_THAT(error_of("#define BAD nope\nkernel void k() { BAD; }"),
              testing::AllOf(StartsWith("<source>:2:19: error"),
                             HasSubstr("<source>:1:13: note: in this macro")));
}

TEST(Errors, InsideTheLibraryPointAtTheUsersCall) {
  const std::pair<const char*, const char*> cases[] = {
      {"float4(1, 2, 3);", "exactly one value for each component"},
      {"float2 v = {1, 2, 3}; *x = v.x;", "too_many_values_for_this_vector"},
      {"float2 v; float2 w = v.xz;", "a component that this vector lacks"},
      {"float2 v; v.xx = 1;", "repeats a component"},
      {"as_type<half>(*x);", "two types of the same size"},
      {"vec<float2, 2> v;", "must be numbers or bools"},
      {"float2 v = float2(1) % 2;", "invalid operands"},
      {"float4 v; v.xy.x = 1;", "not assignable"},
      {"float2 v = half2(1);", "no viable conversion"}};
  for (const auto& [body, message] : cases) {
    EXPECT_THAT(error_in_body(body), testing::AllOf(StartsWith("<source>:2:"), HasSubstr(message),
                                                    Not(HasSubstr("/crosswarp/"))));
  }
}

TEST(Errors, UseMetalsWords) {
  EXPECT_THAT(error_in_body("threadgroup half* p = x;"),
              testing::AllOf(HasSubstr("'threadgroup half *'"), HasSubstr("'device float *'")));
  EXPECT_THAT(error_in_body("*c = 1;"), HasSubstr("read-only"));
}

TEST(Errors, NameWhatIsWrongWithAKernel) {
  const std::pair<const char*, const char*> cases[] = {
      {"kernel void k(uint n) {}", ":1:20: error: parameter 'n' (uint) is neither a buffer nor"},
      {"kernel void k(float* x) {}", "needs an address space"},
      {"kernel void k(device double* x) {}", "double"},
      {"struct S { device int* p; }; kernel void k(constant S& s) {}", "argument buffers"},
      {"kernel void k(float i [[thread_position_in_grid]]) {}", "must be a uint, uint2 or uint3"},
      {"kernel void k(uint2 i [[thread_index_in_simdgroup]]) {}", "must be a uint or ushort"},
      {"kernel int k() { return 1; }", "must return void"},
      {"kernel void k() {} kernel void k(device int*) {}", "two kernels are named 'k'"},
      {"[[max_total_threads_per_threadgroup(0)]] kernel void k() {}", "at least 1"},
      {"[[max_total_threads_per_threadgroup]] kernel void k() {}", "takes one integer"},
      {"template <int> kernel void k(); template kernel void k<1>();", "undefined function"},
      {"kernel void k(uint i [[stage_in]]) {}", "graphics stages are not supported"},
      {"kernel void k() { raytracing::ray r; }", "ray tracing is not supported"},
      {"kernel void k(visible_function_table<int()> t) {}", "function tables"},
      {"void f() { f(); } kernel void k() { f(); }", "recursion"},
      {"constant uint n = simd_sum(1u); kernel void k(device uint* x) { *x = n; }",
       "known when compiling"},
      {"#include \"absent.h\"", "'absent.h' file not found"},
      {"#include \"lib/absent.h\"", "`include_dirs`"},
      {"#include \"/dev/zero\"", "file not found"}};
  for (const auto& [source, message] : cases) EXPECT_THAT(error_of(source), HasSubstr(message));
}

TEST(Errors, DefinesStayText) {
  EXPECT_THAT(error_of("", {.defines = {{"A B", "1"}}}), HasSubstr("not an identifier"));
  EXPECT_THAT(error_of("", {.defines = {{"A", "1\n#error"}}}), HasSubstr("must be one line"));
}

TEST(Errors, EveryTruncationOfASourceIsAnOrdinaryError) {
  const std::string source =
      "constant int n [[function_constant(0)]]; namespace a { template <class T> [[kernel]] void "
      "k(device T x[2] [[buffer(0)]]) { threadgroup int s = {1}; } template "
      "[[host_name(\"b\")]] kernel void k<int>(device int*); }";
  for (std::size_t length = 0; length <= source.size(); length += 2) {
    try {
      compile(source.substr(0, length));
    } catch (const CompileError& error) {
      EXPECT_THAT(error.what(), Not(HasSubstr("internal compiler error"))) << length;
    }
  }
}

TEST(Limits, StopRunawayMacros) {
  EXPECT_THAT(error_of("#define D(x) x x\n" + repeated("D(", 40) + ";" + repeated(")", 40)),
              HasSubstr("expanded past the limit"));
  EXPECT_THAT(error_of("#define P(x) x##x\n#define D(x) P(x)\n" + repeated("D(", 40) + "a" +
                       repeated(")", 40)),
              HasSubstr("expanded past the limit"));
}

TEST(Limits, StopRunawayIncludes) {
  const TemporaryFolder folder;
  folder.write("self.h", "#include \"self.h\"\n");
  folder.write("tree.h",
               "#if __INCLUDE_LEVEL__ < 50\n#include \"tree.h\"\n#include \"tree.h\"\n#endif\n");
  const CompileOptions options{.include_dirs = {folder.path()}};
  EXPECT_THAT(error_of("#include <self.h>", options), HasSubstr("nested too deeply"));
  EXPECT_THAT(error_of("#include <tree.h>", options), HasSubstr("limit of 20000 times"));
}

TEST(Limits, StopRunawayTemplatesAndConstants) {
  EXPECT_THAT(error_of("template <int N> struct A : A<N + 1> {}; A<0> a;"),
              HasSubstr("maximum depth of 1024"));
  EXPECT_THAT(error_of("template <int D, long N> struct A {"
                       "  static constexpr int n = A<D - 1, 2 * N>::n | A<D - 1, 2 * N + 1>::n; };"
                       "template <long N> struct A<0, N> { static constexpr int n = 1; };"
                       "constant int n = A<40, 0>::n;"),
              HasSubstr("limit of 100000 instantiations"));
  EXPECT_THAT(error_of("constexpr int f() { for (;;) {} } constexpr int n = f();"),
              HasSubstr("maximum step limit"));
}

TEST(Limits, StopDeepNestingAndAllowLongExpressions) {
  EXPECT_THAT(error_in_body("*x = " + repeated("(", 5000) + "1" + repeated(")", 5000) + ";"),
              HasSubstr("nesting level exceeded maximum of 1024"));
  EXPECT_THAT(error_in_body("*x = " + repeated("!", 2'000'000) + "1;"),
              HasSubstr("nests too deeply"));
  EXPECT_EQ(evaluate("put(0" + repeated(" + in[1]", 2000) + ");"), Floats{2000});
}

}  // namespace
}  // namespace crosswarp::test
