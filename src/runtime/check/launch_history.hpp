#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/check/group_order.hpp"
#include "runtime/messages/mailbox.hpp"

namespace crosswarp {

/// A launch, as it is remembered after it has completed.
struct PastLaunch {
  const LoweredKernel* kernel = nullptr;
  LaunchSizes sizes{};
  bool edges_are_dense = false;  ///< An edge group numbers its threads by its own size.
  const PastLaunch* parent = nullptr;
  std::uint32_t depth = 0;
  StreamPart::Stream stream = StreamPart::Stream::fresh;
  std::uint64_t stream_number = 0;
  Past launched_after{};  ///< The parent's accesses that it may rely on.

  Counts position_of(const Counts& group, std::uint32_t thread) const {
    return sizes.position_of(group, thread, edges_are_dense);
  }
};

/// Which launch and group each stamp belongs to, and what orders one launch after another.
class LaunchHistory {
 public:
  struct Group {
    Stamp start;
    const PastLaunch* launch;
    Counts position;
  };

  void add_child(const PastLaunch& parent, const StreamPart& part, const Past& launched_after);

  /// For the root, or for a child that was added.
  PastLaunch& begin(const ChildLaunch& launch);

  /// From the worker whose stamp it has.
  void add_group(const Group& group);
  Group group_of(Access access);

  bool has_children() const { return launches_.size() > 1; }

  /// Whether `earlier` belongs to another launch, and is sure to come before all of `later`.
  bool is_before(Access earlier, const PastLaunch& later);

 private:
  struct alignas(64) WorkersGroups {
    std::mutex mutex;
    std::vector<Group> groups;
  };

  std::deque<PastLaunch> launches_;
  std::unordered_map<const ChildLaunch*, PastLaunch*> pending_;
  std::array<WorkersGroups, max_checking_workers> workers_;

  // The last answer of `is_before`, which holds for any access of that group.
  const PastLaunch* asked_launch_ = nullptr;
  Stamp asked_from_ = 0;
  Stamp asked_until_ = 0;
  bool is_all_before_ = false;
  const Past* only_before_ = nullptr;
};

}  // namespace crosswarp
