// The host's side of printf, assert and nested launches, for any device. A device does this:
//
//   LaunchTree tree(kernel, launch, residency);
//   tree.run([&](std::span<ChildLaunch*> wave) { ...run each, and give its messages to a mailbox
//   });
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/launch/launch.hpp"
#include "runtime/launch/supervisor.hpp"
#include "runtime/messages/mailbox.hpp"
#include "runtime/messages/printer.hpp"
#include "runtime/messages/problems.hpp"

namespace crosswarp {

/// A launch and all that it launches. Children run after their parent, in the order that their
/// streams ask for; a launch is complete when its descendants are.
class LaunchTree {
 public:
  /// Launches that may run in any order, or as one. The first wave is `root()` alone.
  ///
  /// Once it has run a launch whose layout `is_leaf`, a device may go on to that launch's `next`,
  /// and put that in its place here. Leaves need only be queued, in order, if they send nothing.
  using RunWave = std::function<void(std::span<ChildLaunch*>)>;

  /// `launch` has the addresses that the kernel itself sees. `residency` is the kernel's table, if
  /// it has one. All three outlive the tree.
  LaunchTree(const LoweredKernel& kernel, const Launch& launch,
             std::span<const Residency> residency);

  /// Ends when the root is complete. What was printed is delivered, even if it throws.
  void run(const RunWave& run_wave);

  ChildLaunch& root() { return root_; }

  /// Fills one binding for each of `launch.layout->slots`. An array's extent is that of the root's
  /// whole buffer; its halves wrap round if the pointer is outside it. Values are in host memory.
  void bind(const ChildLaunch& launch, std::span<Binding> bindings) const;

  /// A thread's own mailbox, for the length of a wave or part of one.
  Mailbox& take_mailbox();
  void return_mailbox(Mailbox& mailbox);

  /// On the launching thread: delivers text, throws any problem, and calls the launch's `poll`.
  void check();

  /// It paces `check`, and keeps the time limit. `run` ticks it between waves.
  Supervisor& supervisor() { return supervisor_; }

  Problems& problems() { return problems_; }
  Printer& printer() { return printer_; }
  std::span<const Residency> residency() const { return residency_; }

  std::span<const Binding> root_bindings() const { return launch_.bindings; }

 private:
  friend class Mailbox;

  void add_new_launches();
  void advance(ChildLaunch* launch);
  void release(Generation& generation);

  const Launch& launch_;
  std::span<const Residency> residency_;
  RecordLayout root_layout_;
  ChildLaunch root_;
  std::vector<std::vector<RecordLayout>> layouts_;  ///< By member and site.
  Printer printer_;
  Problems problems_;
  const std::function<void()> check_ = [this] { check(); };
  Supervisor supervisor_;

  std::mutex mailbox_mutex_;
  std::list<Mailbox> mailboxes_;
  std::vector<Mailbox*> free_mailboxes_;

  std::unordered_map<const Generation*, std::unique_ptr<Generation>> generations_;
  std::vector<StreamPart> parts_;
  std::vector<ChildLaunch*> ready_;
  alignas(64) std::atomic<std::uint64_t> pending_bytes_ = 0;
  std::atomic<std::uint64_t> shared_stream_order_ = 0;
};

}  // namespace crosswarp
