#include "runtime/check/launch_history.hpp"

#include <algorithm>

namespace crosswarp {

void LaunchHistory::add_child(const PastLaunch& parent, const StreamPart& part,
                              const Past& launched_after) {
  pending_[part.last] = &launches_.emplace_back(PastLaunch{.parent = &parent,
                                                           .depth = parent.depth + 1,
                                                           .stream = part.stream,
                                                           .stream_number = part.number,
                                                           .launched_after = launched_after});
}

PastLaunch& LaunchHistory::begin(const ChildLaunch& launch) {
  PastLaunch& past = launch.parent ? *pending_.extract(&launch).mapped() : launches_.emplace_back();
  past.kernel = &launch.kernel();
  past.sizes = launch.sizes;
  return past;
}

void LaunchHistory::add_group(const Group& group) {
  WorkersGroups& worker = workers_.at(group.start >> clock_bits);
  const std::scoped_lock lock(worker.mutex);
  worker.groups.push_back(group);
}

LaunchHistory::Group LaunchHistory::group_of(Access access) {
  WorkersGroups& worker = workers_.at(access.stamp() >> clock_bits);
  const std::scoped_lock lock(worker.mutex);
  return *(std::ranges::upper_bound(worker.groups, access.stamp(), {}, &Group::start) - 1);
}

bool LaunchHistory::is_before(Access earlier, const PastLaunch& later) {
  using enum StreamPart::Stream;
  if (&later != asked_launch_ || earlier.stamp() < asked_from_ || earlier.stamp() > asked_until_) {
    const Group group = group_of(earlier);
    asked_launch_ = &later;
    asked_from_ = group.start;
    asked_until_ = earlier.stamp();
    only_before_ = nullptr;

    // Climbs to the children, on each side, of the launch that both descend from.
    const PastLaunch* first = group.launch;
    const PastLaunch* second = &later;
    while (second->depth > first->depth + 1) second = second->parent;
    if (second->parent == first) {
      is_all_before_ = second->stream == tail;
      only_before_ = &second->launched_after;
    } else {
      while (first->depth > second->depth) first = first->parent;
      if (second->depth > first->depth) second = second->parent;
      while (first->parent != second->parent) {
        first = first->parent;
        second = second->parent;
      }
      is_all_before_ =
          first != second &&
          (second->stream == tail || (second->stream != fresh && first->stream == second->stream &&
                                      first->stream_number == second->stream_number));
    }
  }
  return is_all_before_ || (only_before_ && only_before_->has(earlier));
}

}  // namespace crosswarp
