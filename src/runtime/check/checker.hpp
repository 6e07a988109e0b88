// The checker. docs/checking.md says what it finds, and docs/architecture.md how.
#pragma once

#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/check_site.hpp"
#include "runtime/check/findings.hpp"
#include "runtime/check/launch_history.hpp"
#include "runtime/check/shadow.hpp"
#include "runtime/check/warp_checker.hpp"
#include "runtime/launch/launch.hpp"

namespace crosswarp {

/// What the threads that check a launch and its descendants share.
class Checker {
 public:
  /// Arguments that overlap, as one array.
  struct Region {
    Region(std::uint64_t first, std::uint64_t bytes, bool may_change)
        : start(first), is_written(may_change), shadow(bytes) {}

    std::uint64_t start;
    bool is_written;  ///< If not, nothing in it can race.
    Shadow shadow;
  };

  /// A source location, which is all of a site that shadow memory has room for.
  struct Line {
    std::string location;
    bool compares = false;
    bool combines = false;
  };

  /// The launch that is running.
  struct Current {
    const PastLaunch* launch = nullptr;
    std::span<const Binding> bindings;
    std::span<const CheckSite> sites;
    std::span<const std::uint32_t> lines{};  ///< By site.
    bool has_fences = false;            ///< Volatile accesses are then flags, and count as atomic.
    bool synchronises = false;          ///< Its threads can order their accesses through memory.
    bool groups_are_unordered = false;  ///< Nothing at all, nor any launch, orders two of them.
  };

  Checker(const LoweredKernel& kernel, const Launch& launch);

  /// Launches are checked one at a time. The spans last until the next one.
  void begin(const ChildLaunch& launch, std::span<const Binding> bindings,
             std::span<const CheckSite> sites, bool edges_are_dense);

  /// Throws Error if there are too many workers.
  WarpChecker& lend();
  void take_back(WarpChecker& checker);

  /// Throws what went wrong in the checker itself, such as a lack of memory.
  void throw_if_failed();
  void fail_with_current_exception() noexcept;

  void check_outputs();

  Region* region_of(const Binding& binding);
  const Line& line(std::uint32_t number) const { return lines_[number]; }

  const Signature& root_signature;
  const Launch& root;
  Current current;
  LaunchHistory history;
  Findings findings;

 private:
  const std::vector<std::uint32_t>& lines_of(std::span<const CheckSite> sites);
  void refine_shadows();

  std::deque<Region> regions_;
  std::vector<Line> lines_;
  std::map<std::string, std::uint32_t> line_numbers_;
  std::map<const CheckSite*, std::vector<std::uint32_t>> lines_by_image_;
  std::mutex mutex_;
  std::deque<WarpChecker> workers_;
  std::vector<WarpChecker*> idle_;
  std::exception_ptr failure_;
};

/// The largest place that this site's accesses never split.
std::uint32_t place_bytes(const CheckSite& site);

bool is_in_group_memory(const CheckSite& site, const Signature& signature);

}  // namespace crosswarp
