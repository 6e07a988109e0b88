#pragma once

#include <span>

#include "core/apple_abi.hpp"
#include "runtime/messages/launch_tree.hpp"
#include "runtime/metal/gpu.hpp"

namespace crosswarp::apple {

/// One of the GPU's outboxes, for as long as a launch and its descendants run.
class OutboxLoan {
 public:
  explicit OutboxLoan(Gpu& gpu);
  OutboxLoan(const OutboxLoan&) = delete;
  OutboxLoan& operator=(const OutboxLoan&) = delete;
  ~OutboxLoan();

  Buffer& buffer() const { return *buffer_; }
  Outbox& contents() const { return *reinterpret_cast<Outbox*>(buffer_->data); }

  /// Empties it. No kernel may be using it.
  void clear() const;

 private:
  Gpu& gpu_;
  std::shared_ptr<Buffer> buffer_;
};

/// Makes a family's launch sites describe the messages that kernel_lib/apple/launch.h sends.
void adapt_launch_sites(Program& program);

/// Hands the tree the messages of `senders`, which have run in that order. Throws KernelFault if
/// some did not fit.
void deliver(const Outbox& outbox, std::span<ChildLaunch* const> senders, LaunchTree& tree);

}  // namespace crosswarp::apple
