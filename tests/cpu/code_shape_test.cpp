// The generated code is vector code of the kind that each access calls for.
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string code_of(const std::string& body, Size3 group_size = 256) {
  return metal_function(R"(
    kernel void test(device const float* x, device float* y, constant uint& n,
                     uint2 at [[thread_position_in_grid]],
                     uint2 tid [[thread_position_in_threadgroup]],
                     uint lane [[thread_index_in_simdgroup]]) {
      const uint i = at.x;)" +
                        body + "}")
      .code(CodeFormat::llvm, group_size);
}

// Stores are not looked at: each has a loop over the lanes for when it is out of range.
const auto loads_single_lanes = ContainsRegex("load (float|i32), ptr [^,]*, align 1\n");
// By the record, or with AVX-512 by the register.
const auto stores_records = ContainsRegex("store <(4|16) x float>");

TEST(CodeShape, AUnitStrideAccessIsOneVectorMove) {
  const std::string code = code_of("y[i] = sqrt(x[n * 3 + i - 1]);");
  EXPECT_THAT(code, HasSubstr("load <32 x float>"));
  EXPECT_THAT(code, HasSubstr("llvm.sqrt.v32f32"));
  EXPECT_THAT(code, HasSubstr("store <32 x float>"));
  EXPECT_THAT(code, Not(loads_single_lanes));
}

TEST(CodeShape, ADataDependentIndexIsAGather) {
  EXPECT_THAT(code_of("y[i] = x[uint(x[i])];"), loads_single_lanes);
}

TEST(CodeShape, AFullWarpPassesABoundsTestWithoutAMask) {
  EXPECT_THAT(code_of("if (i < n) y[i] = x[i];"), HasSubstr("load <32 x float>"));
}

TEST(CodeShape, AUniformBranchNeedsNoMask) {
  const std::string code = code_of("if (tid.x / 32 == n || tid.x < 64) y[i] = x[i];");
  EXPECT_THAT(code, Not(HasSubstr("masked")));
  EXPECT_THAT(code, Not(loads_single_lanes));
}

TEST(CodeShape, AStrideSurvivesADivergentLoop) {
  EXPECT_THAT(code_of("for (uint k = i; k < n; k += 1000) y[k] = x[k] + lane;"),
              HasSubstr("store <32 x float>"));
}

TEST(CodeShape, EachRowOfATileIsOneVectorMove) {
  const std::string code = code_of("y[at.y * n + i] = x[at.y * n + i] * x[tid.y];", {16, 16});
  EXPECT_THAT(code, HasSubstr("load <16 x float>"));
  EXPECT_THAT(code, Not(loads_single_lanes));
}

TEST(CodeShape, VectorElementsAreMovedTogether) {
  EXPECT_THAT(code_of("((device float4*)y)[i] = ((device const float4*)x)[i].wzyx * 2;"),
              Not(loads_single_lanes));
}

TEST(CodeShape, AThreadsOwnChunkIsReadInVectors) {
  EXPECT_THAT(
      code_of("float sum = 0; for (uint k = 0; k < 64; ++k) sum += x[64 * i + k]; y[i] = sum;"),
      ContainsRegex("load <[48] x float>"));
}

TEST(CodeShape, IndicesThatUsuallyStepByOneHaveAVectorPath) {
  EXPECT_THAT(code_of("y[i] = x[i / n * 7 + i % n];"), HasSubstr("load <32 x float>"));
  EXPECT_THAT(code_of("y[i] = x[min(i + 1, n - 1)];"),
              ContainsRegex("load <32 x float>, ptr [^,]*, align 1\n"));
}

TEST(CodeShape, AThreadsOwnRowIsReadInVectors) {
  EXPECT_THAT(
      code_of("float sum = 0; for (uint k = 0; k < n; ++k) sum += x[n * i + k]; y[i] = sum;"),
      HasSubstr("load <4 x float>"));
}

TEST(CodeShape, ARecordAtAnyIndexIsMovedWhole) {
  const std::string code =
      code_of("((device float4*)y)[uint(x[i])] = ((device const float4*)x)[uint(y[i])].wzyx;");
  EXPECT_THAT(code, ContainsRegex("load <4 x (float|i32)>"));
  EXPECT_THAT(code, ContainsRegex("store <4 x (float|i32)>"));
}

TEST(CodeShape, ElementsThatAreUpdatedInPlaceAreMovedTogether) {
  EXPECT_THAT(code_of("for (uint k = 0; k < 4; ++k) y[4 * i + k] *= k + 2;"), stores_records);
}

TEST(CodeShape, AStrideThatIsUsuallyOneHasAVectorPath) {
  const auto loads_vectors = ContainsRegex("load <32 x float>, ptr [^,]*, align 1\n");
  EXPECT_THAT(code_of("y[i] = x[i * n] + 1;"), loads_vectors);
  EXPECT_THAT(code_of("for (uint k = 0; k < n; ++k) y[i * n + k] = x[i * n + k];"),
              Not(loads_vectors));
}

TEST(CodeShape, WarpsLieAlongTheAxisThatHasNeighbouringElements) {
  EXPECT_THAT(code_of("y[i * n + at.y] = x[i * n + at.y] + 1;", {16, 16}), Not(loads_single_lanes));
}

TEST(CodeShape, IndicesInAPrivateArrayKeepTheirShapes) {
  EXPECT_THAT(code_of(R"(
    uint starts[3];
    for (uint row = 0; row < 3; ++row) {
      starts[row] = i;
      for (uint k = 0; k < n; ++k) starts[row] += uint(x[k + row]);
    }
    for (uint row = 0; row < 3 && row < n; ++row) y[i] += x[starts[row]];)"),
              Not(loads_single_lanes));
}

TEST(CodeShape, APrivateArrayIsLaidOutLaneByLane) {
  EXPECT_THAT(code_of(R"(
    float own[100];
    for (uint k = 0; k < n; ++k) own[k] = x[k * n + i];
    y[i] = own[n / 2];)"),
              Not(loads_single_lanes));
}

TEST(CodeShape, WarpFunctionsAreRegisterOperations) {
  const std::string code = code_of(R"(
    float sum = simd_sum(x[i]) * x[i];
    for (int step = 16; step > 0; step /= 2) sum += simd_shuffle_xor(sum, step);
    y[i] = sum;)");
  EXPECT_THAT(code,
              HasSubstr("<32 x i32> <i32 4, i32 5, i32 6, i32 7, i32 0, i32 1, i32 2, i32 3,"));
  EXPECT_THAT(code, HasSubstr("fadd <16 x float>"));
}

TEST(CodeShape, ElementsThatAreTestedOneByOneAreStillMovedTogether) {
  EXPECT_THAT(code_of("for (uint k = 0; k < 4; ++k) if (4 * i + k < n) y[4 * i + k] = k + lane;"),
              stores_records);
}

TEST(CodeShape, AnIndexThatCannotLeaveItsArrayHasNoGuard) {
  const std::string body = R"(
    threadgroup float tile[SIZE];
    for (uint k = tid.x; k < 8192; k += 256) tile[k] = n;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    threadgroup float* volatile kept = tile;)";
  const auto checks = HasSubstr("record_fault");
  EXPECT_THAT(code_of("\n#define SIZE 8192\n" + body), Not(checks));
  EXPECT_THAT(code_of("\n#define SIZE 8191\n" + body), checks);
}

TEST(CodeShape, BytesAreSummedInShorts) {
  EXPECT_THAT(code_of(R"(
    device const uchar* from = (device const uchar*)x + i;
    ((device uchar*)y)[i] = (from[0] + from[1] + from[2]) / 3;)"),
              HasSubstr("udiv <32 x i16>"));
}

TEST(CodeShape, WarpsThatReachEveryBarrierNeedNoStates) {
  const std::string body = R"(
    threadgroup float tile[256];
    if (WHO >= 7) return;
    tile[tid.x] = x[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    y[i] = tile[255 - tid.x];)";
  EXPECT_THAT(code_of("\n#define WHO at.y\n" + body), Not(HasSubstr("round")));
  EXPECT_THAT(code_of("\n#define WHO n\n" + body), Not(HasSubstr("round")));
  EXPECT_THAT(code_of("\n#define WHO i\n" + body), HasSubstr("round"));
}

TEST(CodeShape, TheLoopOverWarpsEndsWhenTheRestAreIdle) {
  const std::string body = R"(
    threadgroup float tile[256];
    tile[tid.x] = x[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (WHO) y[i] = tile[255 - tid.x];)";
  const auto ends_early = ContainsRegex("phi i1 .*\\[ false,");
  EXPECT_THAT(code_of("\n#define WHO tid.x < n\n" + body), ends_early);
  EXPECT_THAT(code_of("\n#define WHO tid.x >= n\n" + body), Not(ends_early));
}

TEST(CodeShape, AtomicsOnGroupMemoryArePlain) {
  const std::string body = R"(
    threadgroup atomic_uint count;
    y[i] = atomic_fetch_add_explicit(WHERE, 1u, memory_order_relaxed);)";
  EXPECT_THAT(code_of("\n#define WHERE &count\n" + body), Not(HasSubstr("atomicrmw")));
  EXPECT_THAT(code_of("\n#define WHERE (device atomic_uint*)y\n" + body), HasSubstr("atomicrmw"));
}

}  // namespace
}  // namespace crosswarp::test
