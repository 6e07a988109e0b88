#pragma once

#include <memory>
#include <vector>

#include "runtime/cuda/card_memory.hpp"
#include "runtime/cuda/queue_launch.hpp"
#include "runtime/messages/launch_tree.hpp"

namespace crosswarp::cuda {

/// The card's memory that a tree's kernels append their messages to.
class Outbox {
 public:
  explicit Outbox(CardMemory& memory);

  /// Call it before the launch is queued.
  Sender add_sender(ChildLaunch& launch);

  /// If there are senders: waits for them, and hands the tree their messages. Throws KernelFault
  /// if some did not fit.
  void deliver(LaunchTree& tree);

 private:
  CardMemory& memory_;
  const std::uint64_t capacity_;  // In words.
  std::shared_ptr<void> block_;
  std::vector<ChildLaunch*> senders_;  // By tag.
  std::vector<std::uint64_t> words_;
};

}  // namespace crosswarp::cuda
