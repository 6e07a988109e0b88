#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

auto compiling(const std::string& source) {
  return [=] { metal_function(source).code(CodeFormat::llvm); };
}

TEST(Refusal, RecursionIsNamedAtItsCall) {
  EXPECT_THAT(compiling("int even(int n);\n"
                        "int odd(int n) { return n ? even(n - 1) : 0; }\n"
                        "int even(int n) { return n ? odd(n - 1) : 1; }\n"
                        "kernel void k(device int* x) { *x = even(*x); }"),
              throws<CompileError>(":2:29:", "recursion", "even(int)", "loop"));
}

TEST(Refusal, AFunctionWithNoBodyIsNamedAtItsCall) {
  EXPECT_THAT(compiling("int missing(int);\nkernel void k(device int* x) { *x = missing(1); }"),
              throws<CompileError>(":2:37:", "missing(int)", "no definition"));
}

TEST(Refusal, ACallThroughAPointerThatIsNotKnownIsNamed) {
  EXPECT_THAT(compiling("int a() { return 1; } int b() { return 2; }\n"
                        "kernel void k(device int* x) { *x = (*x ? a : b)(); }"),
              throws<CompileError>(":2:", "function pointers"));
}

TEST(Refusal, HugeArraysStateTheLimit) {
  EXPECT_THAT(compiling("kernel void k(device int* x) {\n"
                        "int a[1 << 28] = {}; a[x[0]] = 1; x[1] = a[x[2]]; }"),
              throws<CompileError>(":2:", "1073741824 bytes", "524288"));
  EXPECT_THAT(compiling("kernel void k(device int* x) {\n"
                        "threadgroup int a[1 << 20]; a[x[0]] = 1; x[1] = a[x[2]]; }"),
              throws<CompileError>(":1:", "4194304 bytes of group memory", "1048576"));
}

TEST(Refusal, AHugeConstantStatesTheLimit) {
  EXPECT_THAT(compiling("constant int table[1 << 29] = {1};\n"
                        "kernel void k(device int* x) { *x = table[*x]; }"),
              throws<CompileError>("'table'", "2147483648 bytes", "67108864"));
}

TEST(Refusal, CallsThatMultiplyWithoutEndStateTheLimit) {
  EXPECT_THAT(compiling("template <int n> int grow(int x) { return grow<n - 1>(grow<n - 1>(x)); }\n"
                        "template <> int grow<0>(int x) { return x * x + 1; }\n"
                        "kernel void k(device int* x) { *x = grow<40>(*x); }"),
              throws<CompileError>(":1:", "more than", "instructions"));
}

TEST(Refusal, ABuiltInThatWouldEndTheProcessIsNamed) {
  EXPECT_THAT(compiling("kernel void k(device int* x) {\nif (*x) __builtin_trap(); }"),
              throws<CompileError>(":2:", "trap", "not supported"));
}

}  // namespace
}  // namespace crosswarp::test
