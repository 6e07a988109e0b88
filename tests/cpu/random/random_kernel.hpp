#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/random/model.hpp"
#include "crosswarp/launch.hpp"

namespace crosswarp::test {

/// The ways to run one kernel. Each makes other code, and all must give the reference's results.
enum class Mode : std::uint8_t {
  guarded,
  unguarded,
  large_offsets,  ///< Beside an argument of 2 GiB.
  checked,        ///< The checker must find nothing.
  whole_warps,    ///< 32 lanes, for a kernel that could have fewer.
  one_lane,       ///< Scalar code, for a kernel that cannot tell.
  portable,       ///< Without guards, on any device.
};

std::string_view name_of(Mode mode);

/// Otherwise the kernel tests each index that may be out of range.
inline bool relies_on_guards(Mode mode) {
  return mode != Mode::unguarded && mode != Mode::checked && mode != Mode::portable;
}

class RandomKernel {
 public:
  explicit RandomKernel(Word seed, std::set<Word> left_out = {});

  /// Those that make sense for this kernel on the CPU.
  std::vector<Mode> modes() const;

  /// One of them, by the seed.
  Mode usual_mode() const;

  /// What went wrong, if anything did.
  std::optional<std::string> run(Mode mode) const;

  /// The launch, and the part of the source that is not fixed.
  std::string describe(Mode mode) const;
  std::string source(Mode mode) const;

  Word pieces() const { return pieces_; }

 private:
  std::string definitions(Mode mode) const;

  Plan plan_;
  Size3 total_;
  Size3 group_;
  Statement body_;
  Memory before_;
  Word mode_choice_ = 0;
  Word pieces_ = 0;
};

/// reference.cpp: what the launch should leave in memory.
Memory run_reference(const Statement& body, const Plan& plan, const Size3& total,
                     const Size3& group, Memory memory);

}  // namespace crosswarp::test
