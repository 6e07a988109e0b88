// RANDOM_KERNELS=FIRST,COUNT in the environment runs other seeds.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>

#include "cpu/random/model.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

struct Launch {
  Size3 total;
  Size3 group;
};

Launch random_launch(Dice& dice) {
  const Size3 group = dice.pick<Size3>({32,
                                        64,
                                        96,
                                        256,
                                        1024,
                                        1,
                                        7,
                                        48,
                                        100,
                                        {16, 16},
                                        {8, 8},
                                        {32, 4},
                                        {64, 2},
                                        {4, 16},
                                        {10, 5},
                                        {2, 32},
                                        {8, 4, 2},
                                        {3, 5, 7},
                                        {1, 64}});
  Size3 total;
  const bool has_edges = dice.one_in(2);
  for (int axis = 0; axis < 3; ++axis) {
    total[axis] = group[axis] * (1 + dice.below(3 - axis));
    if (has_edges && dice.one_in(2)) total[axis] -= dice.below(group[axis]);
  }
  return {total, group};
}

template <class Visit>
void for_each_point(const Size3& size, Visit visit) {
  for (Word z = 0; z < size.z; ++z) {
    for (Word y = 0; y < size.y; ++y) {
      for (Word x = 0; x < size.x; ++x) visit(std::array{x, y, z});
    }
  }
}

std::vector<Thread> threads_of(const Launch& launch, const std::array<Word, 3>& group,
                               const Memory& memory) {
  Size3 size;
  std::array<Word, 3> origin{};
  for (int axis = 0; axis < 3; ++axis) {
    origin[axis] = group[axis] * launch.group[axis];
    size[axis] = std::min(launch.group[axis], launch.total[axis] - origin[axis]);
  }
  std::vector<Thread> threads;
  for_each_point(size, [&](const std::array<Word, 3>& local) {
    Thread thread{.local = local, .group = group, .global_x = origin[0] + local[0]};
    thread.id = ((origin[2] + local[2]) * launch.total.y + origin[1] + local[1]) * launch.total.x +
                thread.global_x;
    thread.index = threads.size();
    thread.variables = {thread.id, thread.global_x, memory.parameter, memory.input[thread.id], 0,
                        1};
    std::iota(thread.array.begin(), thread.array.end(), thread.id);
    threads.push_back(thread);
  });
  return threads;
}

void run_reference(const Statement& body, const Launch& launch, Memory& memory) {
  Size3 groups;
  for (int axis = 0; axis < 3; ++axis) {
    groups[axis] = (launch.total[axis] + launch.group[axis] - 1) / launch.group[axis];
  }
  for_each_point(groups, [&](const std::array<Word, 3>& group) {
    std::vector<Thread> threads = threads_of(launch, group, memory);
    memory.group_threads = threads.size();
    memory.shared.clear();
    Flow flow;
    for (Thread& thread : threads) {
      memory.shared.push_back(thread.id);
      flow.active.push_back(&thread);
    }
    body.run(flow, memory);
    for (const Thread* thread : flow.active) {
      for (Word k = 0; k < variable_count; ++k) {
        memory.slot(*thread, output_slots - variable_count + k) = thread->variables[k];
      }
    }
  });
}

std::string source_of(const Statement& body, const Scope& scope, const Memory& memory) {
  std::stringstream text;
  text << fmt::format(
              "#define INPUT_SIZE {}u\n#define OUTPUT_SLOTS {}u\n#define PRIVATE_SIZE {}u\n"
              "#define SLOTS_ARE_ROWS {:d}\n#define USES_GROUPS {:d}\n#define HAS_GUARDS {:d}\n",
              input_size, output_slots, private_size, memory.slots_are_rows, scope.uses_groups,
              on_cpu())
       << std::ifstream(CROSSWARP_SOURCE_DIR "/tests/cpu/random/frame.metal").rdbuf();
  std::string source = text.str();
  return source.replace(source.rfind("BODY"), 4, body.text);
}

testing::AssertionResult same(const char* name, const std::vector<Word>& got,
                              const std::vector<Word>& expected) {
  const auto [wrong, right] = std::ranges::mismatch(got, expected);
  if (wrong == got.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << fmt::format("{}[{}] is {}, not {}", name, wrong - got.begin(), *wrong, *right);
}

class RandomKernel : public testing::TestWithParam<Word> {};

TEST_P(RandomKernel, AgreesWithTheReference) {
  Dice dice(GetParam());
  Scope scope;
  scope.uses_groups = !dice.one_in(4);
  scope.uses_warps = scope.uses_groups && !dice.one_in(3);
  const Statement body = random_block(dice, scope, 3 + dice.below(5));
  const Launch launch = random_launch(dice);

  Memory expected;
  expected.parameter = dice.below(70);
  expected.threads = launch.total.x * launch.total.y * launch.total.z;
  expected.slots_are_rows = dice.one_in(2);
  for (Word i = 0; i < input_size; ++i) expected.input.push_back(dice.word() >> dice.below(32));
  expected.output.assign(std::size_t{expected.threads} * output_slots, 0xabcd);
  expected.bins.resize(bin_count);
  Memory got = expected;
  run_reference(body, launch, expected);

  const std::string source = source_of(body, scope, got);
  SCOPED_TRACE(fmt::format("seed {}: {},{},{} threads in groups of {},{},{}; parameter={}\n{}",
                           GetParam(), launch.total.x, launch.total.y, launch.total.z,
                           launch.group.x, launch.group.y, launch.group.z, got.parameter, source));
  compile(source)["random_kernel"](
      {Array::view(got.input), Array::view(got.output), Array::view(got.bins), got.parameter},
      {.total_threads = launch.total, .group_size = launch.group});
  EXPECT_TRUE(same("output", got.output, expected.output));
  EXPECT_TRUE(same("bins", got.bins, expected.bins));
}

auto seeds() {
  Word first = 0;
  Word count = 150;
  if (const char* range = std::getenv("RANDOM_KERNELS")) {
    char comma = 0;
    std::istringstream(range) >> first >> comma >> count;
  }
  return testing::Range(first, first + count);
}

INSTANTIATE_TEST_SUITE_P(Seeded, RandomKernel, seeds(), testing::PrintToStringParamName());

}  // namespace
}  // namespace crosswarp::test
