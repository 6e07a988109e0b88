#include "runtime/cpu/host_calls.hpp"

#include "runtime/cpu/workspace.hpp"
#include "runtime/launch/find_buffer.hpp"
#include "runtime/messages/launch_tree.hpp"

namespace crosswarp::cpu {
namespace {

// A read this close to a buffer is an over-read, which gives zero, and not a wild pointer.
constexpr std::uint64_t over_read_bytes = 4096;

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
  return calls.mailbox_->receive(*launch, site, words) ? 0 : 1;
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
          buffer.extent.before + buffer.extent.after};
}

void HostCalls::return_mailbox() { job_.sender.tree->return_mailbox(*mailbox_); }

}  // namespace crosswarp::cpu
