// What `check` does on a card. These run on the stand-in driver, and on any real card.
#include "nvidia/support.hpp"

namespace crosswarp::test {
namespace {

using enum FindingKind;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int size = 64;
constexpr int margin = 8;

struct Outcome {
  std::vector<Finding> findings;
  std::vector<int> y;  ///< With its margins, which start as -1 as it does.
};

Kernel stray(const char* name) {
  return load(CROSSWARP_SOURCE_DIR "/tests/nvidia/strays.cu")[name];
}

LaunchOptions checked() {
  return {.groups = 1, .group_size = size, .shared_bytes = size * sizeof(int), .check = true};
}

// x is 1, 2, ... 64.
Outcome run(const char* name, int n, const char* device) {
  const Array x = strided(iota<int>({size + margin}).to(device), {size}, {1}, 1).copy();
  const Array around = Array::full({size + 2 * margin}, -1, Dtype::int32, device);
  const Array y = strided(around, {size}, {1}, margin);
  const bool takes_table = std::string_view(name) == "stored_beyond";
  const Array table = array_of({reinterpret_cast<std::uint64_t>(y.data())}).to(device);
  LaunchOptions options = checked();
  options.device = device;
  Outcome outcome;
  try {
    stray(name)({takes_table ? table : x, y, n}, options);
  } catch (const CheckFault& fault) {
    outcome.findings = fault.findings();
  }
  outcome.y = fetched(around);
  return outcome;
}

struct Case {
  const char* kernel;
  FindingKind kind;
  int line;
  const char* words;
  int (*element)(int i);  ///< Of y, with n = 1.
};

int read_ahead(int i) { return i < size - 1 ? i + 2 : 0; }
int written_ahead(int i) { return i == 0 ? -1 : i; }
int but_for_the_last(int i) { return i < size - 1 ? i + 1 : 0; }

const Case cases[] = {
    {"read_beyond", out_of_range_read, 6, "read x[64], but x has 64 elements", read_ahead},
    {"write_beyond", out_of_range_write, 8, "wrote y[64], but y has 64 elements", written_ahead},
    {"add_beyond", out_of_range_write, 10, "atomically updated y[64]", [](int i) { return i - 1; }},
    {"exchange_beyond", out_of_range_write, 15, "atomically updated y[64]", written_ahead},
    {"shared_beyond", out_of_range_read, 23, "read tile[64], but tile has 64", read_ahead},
    {"dynamic_beyond", out_of_range_write, 28, "wrote room[64]", [](int i) { return i; }},
    {"local_beyond", out_of_range_write, 35, "wrote own[4]", [](int i) { return i + 1; }},
    {"constant_beyond", out_of_range_read, 40, "read weights[3]", but_for_the_last},
    {"chosen_beyond", out_of_range_read, 48, "outside every array", but_for_the_last},
    {"stored_beyond", out_of_range_write, 51, "outside every array", written_ahead},
    {"children_beyond", out_of_range_write, 53, "kernel 'store_one' wrote to[0]", written_ahead},
};

TEST(CardGuards, StopAndNameAnAccessOutOfRange) {
  for (const Case& each : cases) {
    SCOPED_TRACE(each.kernel);
    EXPECT_THAT(run(each.kernel, 0, "cuda").findings, testing::IsEmpty());
    const auto [findings, y] = run(each.kernel, 1, "cuda");
    std::vector<int> expected(size + 2 * margin, -1);
    for (int i = 0; i < size; ++i) expected[margin + i] = each.element(i);
    EXPECT_EQ(y, expected);
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].kind, each.kind);
    EXPECT_THAT(findings[0].location, HasSubstr("strays.cu:" + std::to_string(each.line) + ":"));
    EXPECT_THAT(findings[0].message, HasSubstr(each.words));
    const std::vector<Finding> on_cpu = run(each.kernel, 1, "cpu").findings;
    ASSERT_EQ(on_cpu.size(), 1);
    EXPECT_EQ(findings[0].message, on_cpu[0].message);
  }
}

TEST(CardGuards, CountEveryThreadAndKnowAnIndexOfAnySize) {
  for (const int n : {-size, size, INT32_MAX - size, INT32_MIN}) {
    const auto [findings, y] = run("write_beyond", n, "cuda");
    ASSERT_EQ(findings.size(), 1) << n;
    EXPECT_EQ(findings[0].count, size);
    EXPECT_THAT(y, testing::Each(-1));
  }
}

TEST(CardGuards, KeepAMisalignedAccessFromTheCard) {
  const std::vector<Finding> findings = run("misaligned", 1, "cuda").findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].message, HasSubstr("misaligned value at byte 4 of x"));
  EXPECT_EQ(run("misaligned", 2, "cuda").y[margin], 3 + 4);
}

TEST(CardGuards, LetAReadBeSuppressedButNotAWrite) {
  const Array x = iota<int>({size});
  const Array y = Array::zeros({size}, Dtype::int32);
  LaunchOptions options = checked();
  options.device = "cuda";
  options.suppress = {"strays.cu:6", "strays.cu:8"};
  stray("read_beyond")({x, y, size - 2}, options);
  EXPECT_THAT(y.elements<const int>().first(3), ElementsAre(size - 2, size - 1, 0));
  EXPECT_THAT([&] { stray("write_beyond")({x, y, 1}, options); },
              throws<KernelFault>("wrote y[64]"));
}

}  // namespace
}  // namespace crosswarp::test
