#include <algorithm>
#include <numeric>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::Each;
using testing::ElementsAre;

// Runs a body that may use these names, and returns `out`, which starts as zeros.
std::vector<int> run(const std::string& body, std::int64_t outputs, Size3 total, Size3 group) {
  const Array out = Array::zeros({outputs}, Dtype::int32);
  metal_function(R"(
    #define BARRIER threadgroup_barrier(mem_flags::mem_threadgroup)
    constant auto relaxed = memory_order_relaxed;
    kernel void test(device int* out, uint i [[thread_position_in_grid]],
                     uint total [[threads_per_grid]], uint tid [[thread_position_in_threadgroup]],
                     uint size [[threads_per_threadgroup]],
                     uint group [[threadgroup_position_in_grid]],
                     uint lane [[thread_index_in_simdgroup]],
                     uint warp [[simdgroup_index_in_threadgroup]]) {
      device atomic_int* atoms = (device atomic_int*)out;
      threadgroup int shared[1024];)" +
                 body + "}")({out}, {.total_threads = total, .group_size = group});
  return values_of<int>(out);
}

TEST(Barriers, ThreadsThatReturnedDoNotBlockThem) {
  const auto out = run(R"(
    if (tid >= 70) return;
    shared[tid] = tid;
    BARRIER;
    out[i] = shared[69 - tid];)",
                       256, 256, 256);
  for (int i = 0; i < 256; ++i) EXPECT_EQ(out[i], std::max(69 - i, 0));
}

TEST(Barriers, ATreeReductionSumsAGroupOf1024) {
  EXPECT_THAT(run(R"(
    shared[tid] = i;
    for (uint step = size / 2; step > 0; step /= 2) {
      BARRIER;
      if (tid < step) shared[tid] += shared[tid + step];
    }
    if (tid == 0) out[group] = shared[0];)",
                  2, 2048, 1024),
              ElementsAre(1023 * 512, 1023 * 512 + 1024 * 1024));
}

TEST(Barriers, WhatAThreadWritesBeforeItLeavesIsThereAfterThem) {
  int mark = 1000;
  for (const char* leaves :
       {"tid >= 40", "out[tid] != 0 || tid >= 40", "!(tid < 40 && out[0] == 0)"}) {
    // Each case has its own value, since group memory keeps the last launch's.
    const std::string write = "shared[tid] = " + std::to_string(++mark);
    EXPECT_EQ(run(std::string("if (") + leaves + ") { " + write + R"(; return; }
                  shared[tid] = 0;
                  BARRIER;
                  if (tid == 0) for (uint k = 0; k < 64; ++k) out[64] += shared[k];)",
                  65, 64, 64)[64],
              24 * mark)
        << leaves;
  }
  for (const char* jump : {"return", "break"}) {
    ++mark;
    EXPECT_THAT(run(std::string(R"(
      int sum = tid + )") +
                        std::to_string(mark) + R"(;
      for (uint half_size = size / 2; half_size > 0; half_size /= 2) {
        if (tid >= half_size) { shared[tid] = sum; )" +
                        jump + R"(; }
        BARRIER;
        sum += shared[tid + half_size];
      }
      if (tid == 0) out[0] = sum;)",
                    1, 64, 64),
                ElementsAre(2016 + 64 * mark))
        << jump;
  }
}

TEST(Races, AllWarpsReadGroupMemoryBeforeOneOverwritesIt) {
  EXPECT_THAT(run(R"(
    if (lane == 0) shared[warp] = warp + 1;
    BARRIER;
    int sum = simd_sum(lane < 8 ? shared[lane] : 0);
    if (lane == 0) shared[warp] = sum;
    BARRIER;
    out[i] = simd_sum(lane < 8 ? shared[lane] : 0);)",
                  256, 256, 256),
              Each(8 * 36));
  EXPECT_THAT(run(R"(
    shared[tid] = 5;
    BARRIER;
    int first = shared[0];
    for (uint k = tid; k < 1024; k += size) shared[k] = first + 1;
    BARRIER;
    out[i] = shared[tid];)",
                  128, 128, 128),
              Each(6));
}

TEST(Races, ASumMayOverwriteItsOwnTerms) {
  EXPECT_THAT(run(R"(
    shared[tid] = 1;
    BARRIER;
    int sum = simd_sum(shared[lane % 8]);
    shared[lane % 8] = sum;
    out[i] = sum;)",
                  128, 128, 128),
              Each(32));
}

TEST(Waiting, AWarpMayWaitForALaterOne) {
  EXPECT_THAT(run(R"(
    threadgroup atomic_int turn;
    if (tid == 0) atomic_store_explicit(&turn, 3, relaxed);
    BARRIER;
    while (atomic_load_explicit(&turn, relaxed) != int(warp)) {}
    if (lane == 0) {
      out[0] = out[0] * 10 + warp + 1;
      atomic_store_explicit(&turn, warp - 1, relaxed);
    })",
                  1, 128, 128),
              ElementsAre(4321));
}

TEST(Waiting, AWarpMayWatchSeveralFlags) {
  EXPECT_THAT(run(R"(
    if (lane == 0) atomic_store_explicit(&atoms[warp], 1, relaxed);
    for (uint next = 0; next < total / 32;) next += atomic_load_explicit(&atoms[next], relaxed);
    if (tid == 0) out[4] = 9;)",
                  5, 128, 128),
              ElementsAre(1, 1, 1, 1, 9));
}

TEST(Waiting, AGroupMayWaitForAnEarlierOne) {
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(run(R"(
    int before = 0;
    while (group > 0 && (before = atomic_load_explicit(&atoms[group - 1], relaxed)) == 0) {}
    BARRIER;
    if (tid == 0) atomic_store_explicit(&atoms[group], before + 1, relaxed);)",
                500, 500 * 64, 64),
            expected);
}

TEST(Waiting, LanesOfOneWarpMayTakeALockInTurn) {
  EXPECT_THAT(run(R"(
    while (true) {
      if (atomic_exchange_explicit(&atoms[0], 1, relaxed) == 0) {
        atomic_store_explicit(&atoms[1], atomic_load_explicit(&atoms[1], relaxed) + 1, relaxed);
        atomic_store_explicit(&atoms[0], 0, relaxed);
        break;
      }
    })",
                  2, 200, 200),
              ElementsAre(0, 200));
}

TEST(Waiting, ALockMayBeReleasedAfterTheLoopThatTakesIt) {
  EXPECT_THAT(run(R"(
    for (uint turn = 0; turn < 1 + i % 3; ++turn) {
      device auto* lock = &atoms[(i + turn) % 2];
      while (atomic_exchange_explicit(lock, 1, relaxed) != 0) {}
      atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst);
      out[2 + (i + turn) % 2] += 1;
      atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst);
      atomic_store_explicit(lock, 0, relaxed);
    })",
                  4, 120, 40),
              ElementsAre(0, 0, 120, 120));
}

TEST(Convergence, AWarpFunctionBeforeABreakSeesThatIterationsLanes) {
  for (const char* body : {"if (first == lane % 5) { out[i] = simd_sum(1); break; }",
                           "if (first != lane % 5) continue; out[i] = simd_sum(1); break;"}) {
    const auto out =
        run(std::string("while (true) { uint first = simd_broadcast_first(lane % 5);") + body +
                "} out[i] += 100 * simd_sum(1);",
            32, 32, 32);
    for (int lane = 0; lane < 32; ++lane) EXPECT_EQ(out[lane], lane % 5 < 2 ? 3207 : 3206) << body;
  }
}

TEST(Convergence, AJumpIntoALoopIsFollowed) {
  const auto out = run(R"(
    int value = 0, left = i % 7;
    if (i % 2) goto middle;
    do {
      value += 10;
    middle:
      value += 1;
    } while (--left > 0);
    out[i] = value;)",
                       50, 50, 50);
  for (int i = 0; i < 50; ++i) EXPECT_EQ(out[i], std::max(i % 7, 1) * 11 - i % 2 * 10);
}

TEST(GridStrideLoops, VisitEachElementOnceWhenGroupsTakeTurns) {
  for (const auto& [total, group] : {std::pair(1, 1), {100, 48}, {40 * 256, 256}, {9000, 64}}) {
    const auto out = run(R"(
      int mine = 0;
      for (uint k = i; k < 100003; k += total) out[k] += 1, ++mine;
      shared[tid] = mine;
      BARRIER;
      atomic_fetch_add_explicit(&atoms[100003], shared[size - 1 - tid], relaxed);)",
                         100004, total, group);
    EXPECT_EQ(std::ranges::count(out, 1), 100003) << total;
    EXPECT_EQ(out.back(), 100003) << total;
  }
}

}  // namespace
}  // namespace crosswarp::test
