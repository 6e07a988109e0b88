#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "runtime/check/barrier_checker.hpp"
#include "runtime/check/race_checker.hpp"
#include "runtime/check/shadow.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/messages/mailbox.hpp"

namespace crosswarp {

/// Takes the events of the warps that one worker runs. A fault of its own goes to the `Checker`.
class WarpChecker {
 public:
  WarpChecker(Checker& checker, std::uint32_t worker)
      : checker_(checker), order_(worker), describer_(checker) {}

  void begin_launch();
  void end_launch() noexcept;
  void take(const CheckCall& call) noexcept;

  /// The launch that the next lane of the last `launch` event has sent.
  void add_child(const StreamPart& part) noexcept;

 private:
  struct Located {
    ArrayView array;
    std::uint64_t origin;
  };

  template <class Work>
  void guarded(Work work) noexcept;
  ArrayView view_of(const CheckSite& site);
  ArrayView view_of(const Parameter& parameter, const Binding& binding);
  Shadow* group_shadow(const CheckSite& site, std::uint64_t bytes);
  void dispatch(const CheckCall& call);
  void start_group(const CheckCall& call);
  void check_access(const CheckCall& call, const ArrayView& array, std::uint64_t origin);
  void check_unknown_access(const CheckCall& call);

  Checker& checker_;
  GroupOrder order_;
  Describer describer_;
  BarrierChecker barriers_{describer_};
  RaceChecker races_{checker_, order_, describer_};
  bool has_failed_ = false;
  std::vector<ArrayView> views_;  ///< By site.
  std::vector<Located> arrays_;   ///< All that a pointer of unknown source can be in.
  std::size_t device_arrays_ = 0;
  std::map<std::pair<CheckedMemory, std::uint32_t>, std::unique_ptr<Shadow>> group_shadows_;
  std::deque<Past> launching_;
};

}  // namespace crosswarp
