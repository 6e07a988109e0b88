#pragma once

#include "core/check_site.hpp"
#include "runtime/check/describer.hpp"
#include "runtime/check/group_order.hpp"

namespace crosswarp {

class Checker;

/// Holds a warp's accesses against an array's shadow, and records them there.
class RaceChecker {
 public:
  RaceChecker(Checker& checker, GroupOrder& order, Describer& describer)
      : checker_(checker), order_(order), describer_(describer) {}

  /// For `lanes`, each of which is in range and aligned. `origin` is the address at offset 0.
  void check(const cpu::CheckCall& call, std::uint32_t lanes, const ArrayView& array,
             std::uint64_t origin);

 private:
  struct Case {
    const cpu::CheckCall& call;
    const cpu::CheckSite& site;
    const ArrayView& array;
    std::uint64_t origin;
    std::uint32_t lanes;
  };

  template <bool IsGroupMemory>
  void check_lanes(const Case& event, Access access);
  void check_place(const Case& event, std::uint64_t place, Access access);
  bool is_ordered(Access earlier, std::uint32_t thread);
  void report(const Case& event, Access earlier, Access access);
  unsigned closeness(Access earlier, Access access) const;

  Checker& checker_;
  GroupOrder& order_;
  Describer& describer_;
};

}  // namespace crosswarp
