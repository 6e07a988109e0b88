#include "runtime/cpu/host_calls.hpp"

#include "runtime/check/checker.hpp"
#include "runtime/cpu/workspace.hpp"
#include "runtime/launch/find_buffer.hpp"
#include "runtime/messages/launch_tree.hpp"

namespace crosswarp::cpu {
namespace {

// A read this close to a buffer is an over-read, which gives zero, and not a wild pointer.
constexpr std::uint64_t over_read_bytes = 4096;

constexpr std::uint32_t turns_between_ticks = 1 << 13;

}  // namespace

std::int32_t HostCalls::send_message(Host* self, std::uint32_t site, const std::uint64_t* words) {
  auto& calls = *static_cast<HostCalls*>(self);
  const auto& [tree, launch] = calls.job_.sender;
  try {
    if (!calls.mailbox_) calls.mailbox_ = &tree->take_mailbox();
  } catch (...) {
    tree->problems().stop();
    return 1;
  }
  if (!calls.mailbox_->receive(*launch, site, words)) return 1;
  if (calls.checker_ && launch->kernel().sites[site].kind == MessageKind::launch) {
    calls.checker_->add_child(calls.mailbox_->newest_part());
  }
  return 0;
}

Range HostCalls::find_buffer(Host* self, std::uint64_t address, std::uint32_t for_writing) {
  const Job& job = static_cast<HostCalls*>(self)->job_;
  LaunchTree* tree = job.sender.tree;
  const std::span<const Binding> buffers = tree ? tree->root_bindings() : job.launch.bindings;
  const auto found = crosswarp::buffer_near((tree ? tree->root().kernel() : job.kernel).signature,
                                            buffers, address, for_writing != 0, over_read_bytes);
  if (!found) return {0, 0};
  const Binding& buffer = buffers[*found];
  return {reinterpret_cast<std::uintptr_t>(buffer.data) - buffer.extent.before,
          buffer.extent.bytes()};
}

void HostCalls::on_tick(Host* self, std::uint32_t loop) {
  auto& calls = *static_cast<HostCalls*>(self);
  const Job& job = calls.job_;
  const bool goes_on =
      job.supervisor.tick(job.kernel.signature.name, &job.image.loop_locations()[loop]);
  calls.header_->turns_left = goes_on ? turns_between_ticks : 1;
}

void HostCalls::on_check(Host* self, const CheckCall* call) {
  static_cast<HostCalls*>(self)->checker_->take(*call);
}

void HostCalls::serve(ScratchHeader& header) {
  header = {.fault = {}, .host = this, .turns_left = turns_between_ticks};
  header_ = &header;
  if (job_.checker) checker_ = &job_.checker->lend();
}

void HostCalls::hand_back() {
  if (mailbox_) job_.sender.tree->return_mailbox(*mailbox_);
  if (checker_) job_.checker->take_back(*checker_);
}

}  // namespace crosswarp::cpu
