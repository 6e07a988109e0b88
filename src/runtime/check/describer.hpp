#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "core/check_site.hpp"
#include "crosswarp/check.hpp"
#include "runtime/check/access.hpp"
#include "runtime/check/wording.hpp"

namespace crosswarp {

class Checker;
class Shadow;

struct ArrayView : NamedArray {
  Shadow* shadow = nullptr;         ///< Null if nothing in it can race.
  std::uint64_t shadow_offset = 0;  ///< Of the array's first byte.
  bool is_group_memory = false;
};

/// Puts what one worker finds into words. Only a finding's first case is described; the rest are
/// counted.
class Describer {
 public:
  struct Place {
    std::uint32_t site;
    std::uint32_t thread;
  };

  explicit Describer(Checker& checker) : checker_(checker) {}

  Counts group{};  ///< The one that is running.

  void out_of_range(Place place, const ArrayView& array, std::int64_t offset);
  void wild_pointer(Place place);
  void misaligned(Place place, const ArrayView& array, std::int64_t offset);
  void uninitialised(Place place, const ArrayView& array, std::int64_t offset);
  void race(Place place, const ArrayView& array, std::int64_t offset, Access earlier, bool agree);
  void skipped_barrier(Place place);
  void different_barriers(Place place, std::uint32_t other_site);
  void inactive_lane(Place use, std::uint32_t shuffle_site);

  /// Hands in the counts.
  void flush();

 private:
  struct Tally {
    std::size_t finding;
    std::uint64_t more;
  };

  /// Counts it, if it is known.
  bool is_repeat(FindingKind kind, std::uint32_t site, std::uint32_t other_line = 0);
  void add(Place place, const Wording& wording);
  const CheckSite& site_of(Place place) const;

  Checker& checker_;
  std::unordered_map<std::uint64_t, Tally> tallies_;
  std::uint64_t key_ = 0;  ///< Of the last question.
};

}  // namespace crosswarp
