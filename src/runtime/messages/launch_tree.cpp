#include "runtime/messages/launch_tree.hpp"

#include <algorithm>

namespace crosswarp {
namespace {

// A wave takes the newest launches, so a broad tree is walked in depth and few are pending.
constexpr std::size_t max_wave = 1 << 16;

}  // namespace

LaunchTree::LaunchTree(const LoweredKernel& kernel, const Launch& launch,
                       std::span<const Residency> residency)
    : launch_(launch),
      residency_(residency),
      root_layout_(record_layout(kernel, nullptr)),
      root_{.layout = &root_layout_, .sizes = launch.sizes},
      printer_(launch.print),
      supervisor_(check_, launch.safety.time_limit) {
  for (std::size_t member = 0; !root_layout_.is_leaf && member <= kernel.descendants.size();
       ++member) {
    std::vector<RecordLayout>& layouts = layouts_.emplace_back();
    for (const MessageSite& site : member_of(kernel, member).sites) {
      layouts.push_back(site.kind == MessageKind::launch ? record_layout(kernel, &site)
                                                         : RecordLayout{});
    }
  }
}

void LaunchTree::run(const RunWave& run_wave) {
  try {
    for (std::vector<ChildLaunch*> wave{&root_}; !wave.empty();) {
      run_wave(wave);
      problems_.throw_if_any();
      add_new_launches();
      for (ChildLaunch* launch : wave) advance(launch);
      const std::size_t kept = ready_.size() - std::min(ready_.size(), max_wave);
      wave.assign(ready_.begin() + static_cast<std::ptrdiff_t>(kept), ready_.end());
      ready_.resize(kept);
      if (!wave.empty()) supervisor_.tick(root_.kernel().signature.name);
      supervisor_.throw_if_stopped();
    }
  } catch (...) {
    printer_.deliver();
    throw;
  }
  printer_.deliver();
}

void LaunchTree::check() {
  printer_.deliver();
  problems_.throw_if_any();
  if (launch_.poll) launch_.poll();
}

void LaunchTree::add_new_launches() {
  parts_.clear();
  std::unique_ptr<Generation> made;
  for (Mailbox& mailbox : mailboxes_) {
    if (mailbox.parts_.empty()) continue;
    parts_.insert(parts_.end(), mailbox.parts_.begin(), mailbox.parts_.end());
    mailbox.parts_.clear();
    if (!made) made = std::make_unique<Generation>();
    made->memory.push_back(std::exchange(mailbox.memory_, {}));
  }
  if (!made) return;
  Generation* generation = made.get();
  generations_.emplace(generation, std::move(made));

  std::ranges::sort(parts_, {},
                    [](const StreamPart& part) { return std::pair(part.key(), part.order); });
  const StreamPart* previous = nullptr;
  for (const StreamPart& part : parts_) {
    ChildLaunch& parent = *part.parent;
    if (!std::exchange(parent.children, generation)) ++generation->parents;
    if (part.stream == StreamPart::Stream::fresh) {
      for (ChildLaunch* child = part.first; child; child = std::exchange(child->next, nullptr)) {
        ++parent.open_streams;
        ready_.push_back(child);
      }
    } else if (previous && previous->key() == part.key()) {
      previous->last->next = part.first;
    } else if (part.stream == StreamPart::Stream::tail) {
      parent.tail = part.first;
    } else {
      ++parent.open_streams;
      ready_.push_back(part.first);
    }
    previous = &part;
  }
}

// `launch` has run. If its streams are done too, whatever waits for it can start.
void LaunchTree::advance(ChildLaunch* launch) {
  while (launch->open_streams == 0) {
    if (launch->tail) {
      launch->open_streams = 1;
      return ready_.push_back(std::exchange(launch->tail, nullptr));
    }
    if (launch->children) release(*launch->children);
    if (launch->next) return ready_.push_back(launch->next);
    launch = launch->parent;
    if (!launch) return;
    --launch->open_streams;
  }
}

void LaunchTree::release(Generation& generation) {
  if (--generation.parents != 0) return;
  for (const RecordMemory& memory : generation.memory) pending_bytes_ -= memory.bytes();
  generations_.erase(&generation);
}

void LaunchTree::bind(const ChildLaunch& launch, std::span<Binding> bindings) const {
  using Holds = RecordLayout::Slot::Holds;
  Binding* binding = bindings.data();
  for (const RecordLayout::Slot& slot : launch.layout->slots) {
    if (slot.holds == Holds::pointer) {
      const auto& pointer = *reinterpret_cast<const RecordedPointer*>(launch.at(slot.place));
      *binding = {};
      if (pointer.buffer != RecordedPointer::no_buffer) *binding = launch_.bindings[pointer.buffer];
      const std::uint64_t offset =
          pointer.address - reinterpret_cast<std::uintptr_t>(binding->data);
      binding->data = reinterpret_cast<void*>(pointer.address);
      binding->extent = {binding->extent.before + offset, binding->extent.after - offset};
    } else if (slot.holds == Holds::bytes) {
      *binding = {const_cast<std::byte*>(launch.at(slot.place)), {.after = slot.bytes}};
    } else if (slot.holds == Holds::group_memory) {
      *binding = {.extent = {.after = std::max(slot.bytes, launch.shared_bytes)}};
    } else {
      *binding = launch_.bindings[slot.place];
    }
    ++binding;
  }
}

Mailbox& LaunchTree::take_mailbox() {
  const std::scoped_lock lock(mailbox_mutex_);
  if (free_mailboxes_.empty()) {
    free_mailboxes_.reserve(mailboxes_.size() + 1);  // So that returning one cannot fail.
    return mailboxes_.emplace_back(*this);
  }
  Mailbox& mailbox = *free_mailboxes_.back();
  free_mailboxes_.pop_back();
  return mailbox;
}

void LaunchTree::return_mailbox(Mailbox& mailbox) {
  const std::scoped_lock lock(mailbox_mutex_);
  free_mailboxes_.push_back(&mailbox);
}

}  // namespace crosswarp
