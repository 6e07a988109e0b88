#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string ptx_of(const std::string& file, const char* kernel, const char* target = "sm_90") {
  return load(CROSSWARP_SOURCE_DIR "/tests/ptx/" + file)[kernel].code(CodeFormat::assembly, 128,
                                                                      target);
}

TEST(Ptx, AsksForNoLaterVersionThanItsCardNeeds) {
  EXPECT_THAT(ptx_of("kernels.metal", "scale", "sm_75"), HasSubstr(".version 6.3\n.target sm_75"));
  EXPECT_THAT(ptx_of("kernels.metal", "scale", "sm_86"), HasSubstr(".version 7.0\n.target sm_80"));
  EXPECT_THAT(ptx_of("kernels.metal", "scale", "sm_120"), HasSubstr(".version 7.8\n.target sm_90"));
}

TEST(Ptx, MovesVectorsWholeAndKeepsValuesInParameterSpace) {
  const auto moves_vectors =
      AllOf(ContainsRegex("ld.global.nc.v(4.b32|2.b64)"), ContainsRegex("st.global.v(4.b32|2.b64)"),
            Not(ContainsRegex("(ld|st)(.global|.global.nc|.local)?.b32")));
  EXPECT_THAT(ptx_of("kernels.metal", "scale"), moves_vectors);
  EXPECT_THAT(ptx_of("kernels.cu", "copy_quads"), moves_vectors);
}

TEST(Ptx, WholeWarpsNeedNoVoteAndConversionsNoGuard) {
  EXPECT_THAT(ptx_of("kernels.metal", "row_sums"),
              AllOf(ContainsRegex("shfl.sync.bfly.b32[^;]*, 16, 31, -1;"), Not(HasSubstr("vote")),
                    HasSubstr("cvt.rzi.s32.f32"), Not(HasSubstr("selp"))));
}

TEST(Ptx, ATreeSumGetsOnlyItsOwnBarriers) {
  EXPECT_THAT(ptx_of("kernels.metal", "tree"),
              AllOf(HasSubstr("bar.sync"), Not(HasSubstr("bar.warp")), Not(HasSubstr("barrier"))));
}

TEST(Ptx, AddsToLoadedIndicesAreCombined) {
  EXPECT_THAT(ptx_of("kernels.metal", "count"), HasSubstr("match.any.sync"));
}

TEST(Ptx, StatesTheKernelsLaunchBounds) {
  EXPECT_THAT(ptx_of("kernels.cu", "volatile_sum"),
              AllOf(HasSubstr(".maxntid 128"), HasSubstr(".minnctapersm 4")));
}

TEST(Ptx, ABuiltInThatNeedsACLibraryIsRefusedByName) {
  const Kernel kernel =
      metal_function("kernel void f(device float* x) {\n*x = __builtin_elementwise_log(*x); }");
  EXPECT_THAT([&] { kernel.code(CodeFormat::assembly, {}, "sm_90"); },
              throws<CompileError>(":2:", "'log'"));
}

}  // namespace
}  // namespace crosswarp::test
