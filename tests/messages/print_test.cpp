#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <stdexcept>

#include "messages/support.hpp"

namespace crosswarp::test {
namespace {

// The same text is compiled as a kernel, and as a call of the C library's own printf.
#define PRINT_CASES(X)                                                                  \
  X("%d %i %u %5d|%-5d|%05d %+d % d\n", -7, 8, 4000000000U, 42, 42, 42, 1, 1)           \
  X("%x %X %#x %o %#o %hhd %hu\n", 255, 255, 255, 8, 8, 300, 70000)                     \
  X("%ld %lu %lx %zu\n", -5000000000L, 18446744073709551615UL, 1L << 40, sizeof(long))  \
  X("%f %.2f %10.3e %g %G %a\n", 1.5F, 0.125F, 12345.5F, 0.0001220703125F, 1e20F, 1.0F) \
  X("%c%c %3c 100%% %s|%5s|%-5s|%.2s\n", 'o', 'k', 'x', "text", "ab", "ab", "abcdef")   \
  X("%*d|%-*d|%.*f|%*.*f|%*d|\n", 4, 1, 4, 2, 1, 2.25F, 8, 3, 1.0F, -3, 5)              \
  X("{} {0} é %s\n", "%d%n")                                                            \
  X("%100d\n", 1)                                                                       \
  X("%s", "no newline")

TEST(Print, FormatsAsTheCLibraryDoes) {
  std::string expected;
  std::string body;
  std::array<char, 200> line{};
#define ADD(...)                                        \
  std::snprintf(line.data(), line.size(), __VA_ARGS__); \
  expected += line.data();                              \
  body += "printf(" #__VA_ARGS__ ");\n";
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat"
  PRINT_CASES(ADD)
#pragma GCC diagnostic pop
  EXPECT_EQ(printed_by(metal_function("kernel void k() {" + body + "}"), {}), expected);
}

TEST(Print, TakesNarrowFloatsAndStringsMadeAtRunTime) {
  const Kernel kernel = metal_function(R"(
    kernel void k(const device char* name, constant int& n) {
      char dots[24];
      for (int i = 0; i < n; ++i) dots[i] = '.';
      dots[n] = 0;
      printf("%.1f %.1f [%s] [%s] [%.*s]\n", half(n), bfloat(n), dots, name, 2, name);
      printf(n > 8 ? "long %d %s\n" : "short %d %s\n", n, "enough");
      printf("");
    })");
  const Array name = array_of<std::int8_t>({'a', 'b', 'c', 0});
  EXPECT_EQ(printed_by(kernel, {name, 8}), "8.0 8.0 [........] [abc] [ab]\nshort 8 enough\n");
  EXPECT_EQ(printed_by(kernel, {name, 17}),
            "17.0 17.0 [.................] [abc] [ab]\nlong 17 enough\n");
  EXPECT_EQ(printed_by(kernel, {name, 0}), "0.0 0.0 [] [abc] [ab]\nshort 0 enough\n");
}

TEST(Print, LogsALineAtAnyLevel) {
  const Kernel kernel = metal_function(R"(
    constant os_log own("com.example", "sums");
    kernel void k(constant int& n) {
      os_log_default.log("n is " "%d", n);
      own.log_error("%.1f", n / 2.0f);
    })");
  EXPECT_EQ(printed_by(kernel, {3}), "n is 3\n1.5\n");
}

TEST(Print, KeepsEveryLineOfEveryThreadWholeAndInTheThreadsOrder) {
  const Kernel kernel = metal_function(R"(
    kernel void k(uint i [[thread_position_in_grid]]) {
      for (uint step = 0; step < i % 3; ++step) printf("thread %u step %u\n", i, step);
    })");
  constexpr unsigned threads = 30'001;
  std::vector<unsigned> steps(threads);
  for (const std::string& line : lines_of(printed_by(kernel, {}, {.total_threads = threads}))) {
    const unsigned thread = std::stoul(line.substr(7));
    ASSERT_EQ(line, fmt::format("thread {} step {}", thread, steps.at(thread)++));
  }
  for (unsigned thread = 0; thread < threads; ++thread) ASSERT_EQ(steps[thread], thread % 3);
}

TEST(Print, IsOnStandardOutputWhenTheLaunchReturns) {
  const Kernel kernel = metal_function(R"(kernel void k() { printf("hello\n"); })");
  testing::internal::CaptureStdout();
  kernel({}, {.total_threads = 2});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "hello\nhello\n");
}

TEST(Print, RefusesAFormatThatDoesNotFit) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("%d %d", 1)", "no argument for '%d'"},
      {R"("%s", 1)", "'%s' does not fit argument 1"},
      {R"("%d %d", 1, 2.0f)", "argument 2, which is a floating-point number"},
      {R"("%f", 1)", "'%f' does not fit"},
      {R"("%*d", 1.0f, 1)", "'%*d' does not fit argument 1"},
      {R"("%n", y)", "does not support '%n'"},
      {R"("50%")", "does not support '%'"},
      {R"("%1$d", 1)", "does not support '%1$'"},
      {R"("%99999999999d", 1)", "wider than the limit"},
      {R"("%f", float2(1))", "only numbers, pointers and strings"},
  };
  for (const auto& [arguments, problem] : cases) {
    const std::string source = "kernel void k(device int* y) {\n printf(" + arguments + "); }";
    EXPECT_THAT([&] { metal_function(source); }, throws<CompileError>("<source>:2:", problem));
  }
}

TEST(Print, FaultsOnAMisfitThatShowsOnlyWhenItRuns) {
  const Kernel kernel = metal_function(R"(kernel void k(constant int& n) {
      printf("before\n");
      if (n == 1) printf("%ld", n);
      if (n == 2) printf("%*d", n << 28, n);
      if (n > 2) printf(n == 3 ? "%s" : "%d %d", n);
    })");
  EXPECT_EQ(printed_by(kernel, {0}), "before\n");
  const std::array problems{"'%ld' does not fit", "beyond the limit", "'%s' does not fit",
                            "no argument"};
  for (int n = 1; n <= 4; ++n) {
    std::string text;
    const auto launch = [&] {
      kernel({n}, {.total_threads = 1, .print = [&](std::string_view part) { text += part; }});
    };
    EXPECT_THAT(launch, throws<KernelFault>(fmt::format("<source>:{}:", std::min(n + 2, 5)),
                                            "kernel 'k'", problems.at(n - 1)));
    EXPECT_EQ(text, "before\n");
  }
}

TEST(Print, PassesOnWhatTheCallbackThrows) {
  const Kernel kernel = metal_function(R"(kernel void k() { printf("a line of text\n"); })");
  const auto refuse = [](std::string_view) { throw std::length_error("full"); };
  EXPECT_THROW(kernel({}, {.total_threads = 100'000, .print = refuse}), std::length_error);
  EXPECT_EQ(printed_by(kernel, {}), "a line of text\n");
}

}  // namespace
}  // namespace crosswarp::test
