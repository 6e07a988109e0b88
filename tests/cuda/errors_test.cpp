#include "cuda/sources.hpp"

namespace crosswarp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string error_of(const std::string& source, const std::string& kernel = "k") {
  try {
    compile_cuda(source)[kernel];
  } catch (const CompileError& error) {
    return error.what();
  }
  return "no error";
}

struct Case {
  const char* source;
  int line;
  const char* message;
};

void expect_errors(std::initializer_list<Case> cases) {
  for (const auto& [source, line, message] : cases) {
    EXPECT_THAT(error_of(source), AllOf(StartsWith("<source>:" + std::to_string(line) + ":"),
                                        HasSubstr(message), Not(HasSubstr("/crosswarp/"))))
        << source;
  }
}

TEST(Errors, ShowTheUsersLineWhenLoadingAndPrintNothing) {
  testing::internal::CaptureStderr();
  EXPECT_THAT([] { compile_cuda("std::string s;\n__global__ void k(int* x) { *x = nope; }"); },
              testing::ThrowsMessage<CompileError>(
                  "<source>:2:34: error: use of undeclared identifier 'nope'\n"
                  "  __global__ void k(int* x) { *x = nope; }\n"
                  "                                   ^"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Errors, InWhatAKernelUsesAreReportedWhereTheyAre) {
  expect_errors({
      {"__device__ int f() {\nreturn nope; }\n__global__ void k(int* x) { *x = f(); }", 2,
       "'nope'"},
      {"__device__ auto f() {\nreturn nope; }\n__global__ void k(int* x) { *x = f(); }", 2,
       "'nope'"},
      {"template <class T> __device__ T f(T x) {\nreturn x.y; }\n"
       "__global__ void k(int* x) { *x = f(1); }",
       2, "requested here"},
      {"struct A {\nGLuint a; };\nstruct B { A a; };\n__global__ void k(B* b) {}", 2, "'GLuint'"},
      {"struct A { int a;\n__device__ ~A() { nope; } };\n__global__ void k() { A{1}; }", 2,
       "'nope'"},
      {"const int n =\nNOPE;\n__global__ void k(int* x) { *x = n; }", 2, "'NOPE'"},
      {"int f() { return 1; }\n__global__ void k(int* x) { *x = f(); }", 2, "__host__ function"},
      {"int f() { return 1; }\n__host__ __device__ int g() { return f(); }\n"
       "__global__ void k(int* x) { *x = g(); }",
       2, "__host__ function"},
      {"int n;\n__global__ void k(int* x) { *x = n; }", 2, "__host__ variable"},
      {"__device__ int f();\n__global__ void k(int* x) { *x = f(); }", 2, "has no definition"},
      {"__global__ void k() {\n__shared__ int s = 1; }", 2, "cannot have an initialiser"},
      {"__global__ void k(int* x) {\nstatic int s = *x; *x = s; }", 2, "known when compiling"},
      {"\n__global__ int k() { return 1; }", 2, "void return type"},
      {"\n__global__ void k(int& x) {}", 2, "is a reference"},
      {"union U { int* p; long n; };\n__global__ void k(U u) {}", 2, "union"},
      {"int x\n__global__ void k() {}", 2, "expected ';'"},
  });
}

TEST(Errors, InATemplateKernelComeWhenItIsAskedFor) {
  const std::string source = "template <class T>\n__global__ void k(T* x, GLuint n) {}";
  EXPECT_THAT(error_of(source, "k<int>"), StartsWith("<source>:2:25: error: unknown type name"));
}

TEST(Errors, NeverLetOtherCodeTakeTheFailedCodesPlace) {
  expect_errors({
      {"__device__ int f(double) { return 1; }\n__device__ NOPE int f(float) { return 2; }\n"
       "__global__ void k(int* x) { *x = f(1.0f); }",
       2, "'NOPE'"},
      {"template <class T> struct S { static const int n = 1; };\n"
       "template <> struct S<int> { Nope a; static const int n = 2; };\n"
       "__global__ void k(int* x) { *x = S<int>::n; }",
       2, "'Nope'"},
      {"template <class T> __device__ int f(T) { return 1; }\n"
       "template <> __device__ int f(int) { return nope; }\n"
       "__global__ void k(int* x) { *x = f(1); }",
       2, "'nope'"},
      {"__device__ int f() { return 1; }\n__device__ int f() { return 2; }\n"
       "__global__ void k(int* x) { *x = f(); }",
       2, "redefinition"},
      {"\n__device__ float sqrtf(float) { return 2; }\n"
       "__global__ void k(float* x) { *x = sqrtf(*x); }",
       2, "sqrtf"},
      {"template <class T> struct S { static_assert(sizeof(T) == 1); __device__ static void f() {} "
       "};\n"
       "S<int> first_user;\n__global__ void k() { S<int>::f(); }",
       1, "static assertion"},
  });
}

TEST(Errors, OfTheWholeFileStopItLoading) {
  expect_errors({{"\nvoid host() {\n__global__ void k() {}", 2, "'{' is never closed"},
                 {"__global__ void k() {\nf(1; }", 2, "'(' is never closed"},
                 {"__global__ void k() {}\n}", 2, "'}' closes nothing"},
                 {"#include <nope.h>\n#error give TILE\n__global__ void k() {}", 2, "give TILE"},
                 {"\nstatic_assert(3 % 2 == 0, \"odd\");\n__global__ void k() {}", 2, "odd"},
                 {"__global__ void k() {}\n__global__ void k() {}", 2, "defined twice"}});
}

TEST(Errors, OfUnknownNamesMentionMissingIncludes) {
  const std::string includes = "#include <vector>\n#include <GL/glew.h>\n#include \"mine.h\"\n";
  EXPECT_THAT(
      error_of(includes + "__global__ void k(int* x) { *x = mine(); }"),
      HasSubstr("hint: these includes were not found, and were skipped: GL/glew.h, mine.h;"));
  EXPECT_THAT(error_of(includes + "__global__ void k(int* x) { *x = x; }"), Not(HasSubstr("hint")));
}

TEST(Refusals, NameTheFeatureAndSpareTheOtherKernels) {
  const std::pair<const char*, const char*> cases[] = {
      {"*x = tex2D<float>(cudaTextureObject_t(), 0, 0);", "textures are not supported"},
      {"asm volatile(\"mov.f32 %0, 0;\" : \"=f\"(*x));", "inline PTX is not supported"},
      {"wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;", "tensor cores are not supported"},
      {"cooperative_groups::this_grid().sync();", "grid-wide synchronisation is not supported"},
      {"using Sum = cub::BlockReduce<float, 32>;", "CUB is not supported"},
      {"thrust::sort(thrust::seq, x, x + 1);", "Thrust is not supported"},
      {"curandState state;", "cuRAND is not supported"},
      {"cudaLaunchCooperativeKernel(0, 1, 1, 0);", "cooperative launches are not supported"},
      {"free(malloc(4));", "malloc and free are not supported"},
      {"*x = *new float;", "new and delete are not supported"},
      {"auto* child = fine; child<<<1, 1>>>(x);", "launching through a pointer is not supported"},
      {"struct S { __device__ static int f(int n) { return n ? n * f(n - 1) : 1; } }; *x = "
       "S::f(*x);",
       "recursion is not supported"}};
  std::string source =
      "#include <cooperative_groups.h>\n#include <mma.h>\nusing namespace nvcuda;\n"
      "__global__ void fine(float* x) { *x = 1; }\n#line 1\n";
  int line = 0;
  for (const auto& [body, message] : cases) {
    source += "__global__ void k" + std::to_string(++line) + "(float* x) { " + body + " }\n";
  }
  const Module module = compile_cuda(source);
  for (line = 1; const auto& [body, message] : cases) {
    const std::string number = std::to_string(line++);
    EXPECT_THAT([&] { module["k" + number]; },
                throws<CompileError>("<source>:" + number + ":", message));
  }
  const Array x = Array::zeros({1}, Dtype::float32);
  module["fine"]({x}, {.groups = 1, .group_size = 1});
  EXPECT_EQ(values_of(x)[0], 1);
}

}  // namespace
}  // namespace crosswarp::test
