// The interpreter is the judge of the generator, so it is tested on PTX written by hand. Expected
// values are worked from the specification.
#include "nvidia/simulator/simulator.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

namespace crosswarp::simulator {
namespace {

using Kind = Error::Kind;

// Each thread starts with its number in %t, and ends by storing %r. %a is that store's address.
std::vector<std::uint32_t> run(const std::string& body, std::uint32_t threads = 1,
                               std::uint64_t seed = 1) {
  const Module module(R"(.version 7.0 .target sm_80 .address_size 64
    .visible .entry test(.param .align 8 .b8 block[8]) {
      .reg .b32 %t, %r, %x; .reg .b64 %a, %w; .reg .b16 %h; .reg .pred %p;
      .shared .align 4 .b8 tile[128];
      mov.u32 %t, %tid.x; ld.param.u64 %a, [block]; mad.wide.u32 %a, %t, 4, %a;)" +
                      body + "; st.global.u32 [%a], %r; }");
  std::vector<std::uint32_t> results(threads);
  const Allocation memory{0x1000, threads * 4ULL, reinterpret_cast<std::byte*>(results.data())};
  module.run({.block = {threads, 1, 1},
              .parameters = std::as_bytes(std::span(&memory.address, 1)),
              .find_allocation = [&](std::uint64_t) { return memory; },
              .seed = seed});
  return results;
}

TEST(Simulator, ComputesWhatTheSpecificationSays) {
  const std::pair<const char*, std::uint32_t> cases[] = {
      {"mul.hi.s32 %r, -2, 0x7fffffff", ~0U},
      {"mul.hi.u32 %r, -2, 4", 3},
      {"shl.b32 %r, 1, 32", 0},
      {"shr.s32 %r, -8, 40", ~0U},
      {"shf.l.wrap.b32 %r, 0x80000000, 1, 33", 3},
      {"bfe.s32 %r, 0xf00, 8, 4", ~0U},
      {"bfi.b32 %r, 5, 0xffff, 4, 4", 0xff5f},
      {"prmt.b32 %r, 0x33221180, 0x77665544, 0x8741", 0xff774411},
      {"cvt.s32.s8 %r, 0x180", 0xffffff80},
      {"cvt.rzi.s32.f32 %r, 0f7FC00000", 0},
      {"cvt.rzi.s32.f64 %r, 0d7FF8000000000000", 0x80000000},
      {"cvt.rzi.u32.f32 %r, 0f4F800000", ~0U},
      {"cvt.rz.f32.s32 %r, 0x7fffffff", 0x4effffff},
      {"cvt.rn.f16.f32 %h, 0f477FF000; cvt.u32.u16 %r, %h", 0x7c00},
      {"cvt.rn.f16.f32 %h, 0f33C00000; cvt.u32.u16 %r, %h", 2},
      {"cvt.rn.bf16.f32 %h, 0f3F818000; cvt.u32.u16 %r, %h", 0x3f82},
      {"add.f16x2 %r, 0x3c004000, 0x3c003c00", 0x40004200},
      {"min.f32 %r, 0f00000000, 0f80000000", 0x80000000},
      {"max.f32 %r, 0f7FC00000, 0fBF800000", 0xbf800000},
      {"fma.rn.f32 %r, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000},
      {"setp.ltu.f32 %p, 0f7FC00000, 0f00000000; selp.b32 %r, 1, 0, %p", 1},
  };
  for (const auto& [body, expected] : cases) EXPECT_EQ(run(body)[0], expected) << body;
}

TEST(Simulator, LanesExchangeValuesWithinSegmentsAndPastThoseThatExited) {
  const auto down = run("shfl.sync.down.b32 %r, %t, 3, 0x181f, -1", 32);
  const auto up = run("shfl.sync.up.b32 %r, %t, 3, 0x1800, -1", 32);
  for (std::uint32_t lane = 0; lane < 32; ++lane) {
    EXPECT_EQ(down[lane], lane % 8 < 5 ? lane + 3 : lane);
    EXPECT_EQ(up[lane], lane % 8 >= 3 ? lane - 3 : lane);
  }
  EXPECT_EQ(run("setp.ge.u32 %p, %t, 4; @%p exit; vote.sync.ballot.b32 %r, 1, -1", 32)[0], 15U);
}

TEST(Simulator, LanesDoNotRunInStep) {
  const auto neighbours = [](const char* between) {
    std::set<std::vector<std::uint32_t>> outcomes;
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      outcomes.insert(run(fmt::format("mad.wide.u32 %w, %t, 4, tile; st.shared.u32 [%w], %t; {}"
                                      "ld.shared.u32 %r, [tile+20]",
                                      between),
                          32, seed));
    }
    return outcomes;
  };
  EXPECT_GT(neighbours("").size(), 1U);
  EXPECT_THAT(neighbours("bar.warp.sync -1;"), testing::ElementsAre(testing::Each(5U)));
}

TEST(Simulator, RefusesWhatIsUndefined) {
  const std::tuple<const char*, Kind, const char*> cases[] = {
      {"bar.warp.sync 1", Kind::undefined_behaviour, "own member mask"},
      {"setp.eq.u32 %p, %t, 0; @%p bar.warp.sync -1; barrier.sync 0", Kind::undefined_behaviour,
       "never arrives"},
      {"setp.eq.u32 %p, %t, 0; @%p exit; bar.sync 0", Kind::undefined_behaviour, "aligned barrier"},
      {"ld.global.u32 %r, [%a+128]", Kind::illegal_address, "out of bounds"},
      {"ld.shared.u32 %r, [tile+128]", Kind::illegal_address, "out of bounds"},
      {"ld.global.u32 %r, [tile]", Kind::illegal_address, "out of bounds"},
      {"st.param.u32 [block], %r", Kind::illegal_address, "out of bounds"},
      {"ld.shared.v2.u32 {%r, %x}, [tile]", Kind::misaligned_address, "misaligned"},
      {"activemask.b32 %r", Kind::invalid_ptx, "unknown"},
      {"add.sat.s32 %r, 1, 1", Kind::invalid_ptx, "unknown"},
  };
  for (const auto& [body, kind, message] : cases) {
    const std::string text = body;
    EXPECT_THAT([&] { run(text, 32); },
                testing::Throws<Error>(
                    testing::AllOf(testing::Field(&Error::kind, kind),
                                   testing::Property(&Error::what, testing::HasSubstr(message)))))
        << body;
  }
  EXPECT_THROW(run("bar.warp.sync -1", 20), Error);
  EXPECT_THROW(run("mov.u32 %r, 0", 1025), Error);
}

}  // namespace
}  // namespace crosswarp::simulator
