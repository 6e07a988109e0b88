#pragma once

#include <vector>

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
  void check(const CheckCall& call, std::uint32_t lanes, const ArrayView& array,
             std::uint64_t origin);

 private:
  struct Case {
    const CheckCall& call;
    const CheckSite& site;
    const ArrayView& array;
    std::uint64_t origin;
    std::uint32_t lanes;
  };

  /// A thread's last atomic update of device memory whose result it used.
  struct Ticket {
    std::uint64_t address = 0;
    Access access{0};
  };

  template <bool IsGroupMemory, bool NeedsValue>
  void check_lanes(const Case& event, std::uint32_t lanes, Access access);
  void check_place(const Case& event, std::uint64_t place, Access access);
  bool is_ordered(Access earlier, std::uint32_t thread);
  void report_unwritten(const Case& event, std::uint32_t lane);
  bool holds_ticket(std::uint32_t thread, std::uint64_t address) const;
  void report(const Case& event, Access earlier, Access access);
  Company harmless_for(Access earlier, Access access) const;
  unsigned closeness(Access earlier, Access access) const;

  Checker& checker_;
  GroupOrder& order_;
  Describer& describer_;
  std::vector<Ticket> tickets_;  ///< By thread.
};

}  // namespace crosswarp
