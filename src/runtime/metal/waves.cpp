#include "runtime/metal/waves.hpp"

#include "runtime/fail.hpp"

namespace crosswarp::apple {
namespace {

/// After this many launches a wave ends, so that the caller's `poll` gets its turn.
constexpr std::size_t max_queued_launches = 1 << 16;

}  // namespace

void Waves::run(const Launch& launch) {
  const std::size_t members = program_.functions.size();
  for (std::size_t member = 0; member < members; ++member) {
    outbox_.contents().residency[member] = pipelines_[member].residency;
  }
  // The tree follows pointers by the addresses that kernels see.
  std::vector<Binding> bindings(launch.bindings.begin(), launch.bindings.end());
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const Place& place = root_.places()[i];
    bindings[i].on_device = true;
    bindings[i].data =
        place.buffer ? reinterpret_cast<void*>(place.buffer->gpu_address + place.offset) : nullptr;
  }
  const Launch on_gpu{launch.sizes, bindings, launch.poll, launch.print};
  LaunchTree tree(program_.kernel, on_gpu, std::span(outbox_.contents().residency).first(members));
  tree.run([&](std::span<ChildLaunch*> wave) { run_wave(wave, tree); });
  commands_.wait(launch.poll);
}

void Waves::run_wave(std::span<ChildLaunch*> wave, LaunchTree& tree) {
  std::size_t queued = 0;
  for (ChildLaunch*& launch : wave) {
    dispatch(*launch, tree);
    // Dispatches keep their order, so a stream's launches that send nothing need no wait.
    while (launch->next && launch->kernel().sites.empty() && ++queued < max_queued_launches) {
      launch = launch->next;
      dispatch(*launch, tree);
    }
  }
  if (senders_.empty()) return;
  commands_.wait([&] { tree.check(); });
  deliver(outbox_.contents(), std::exchange(senders_, {}), tree);
  outbox_.clear();
  follows_sender_ = false;
}

void Waves::dispatch(ChildLaunch& launch, LaunchTree& tree) {
  const std::uint32_t member = launch.layout->member;
  if (std::exchange(follows_sender_, false)) {
    const Counts one_group = {std::min(pipelines_.back().residency.max_group_size, 256U), 1, 1};
    commands_.dispatch({pipelines_.back(), program_.kernel.signature, {}}, {},
                       {one_group, one_group});
  }
  const Callee callee{pipelines_[member], launch.kernel().signature,
                      program_.functions[member].slots};
  if (&launch == &tree.root()) {
    commands_.dispatch(callee, root_.places(), launch.sizes);
  } else {
    commands_.dispatch(callee, places_of(launch, tree), launch.sizes);
  }
  follows_sender_ = !launch.kernel().sites.empty();
  if (follows_sender_) senders_.push_back(&launch);
}

std::vector<Place> Waves::places_of(const ChildLaunch& launch, const LaunchTree& tree) const {
  using Holds = RecordLayout::Slot::Holds;
  const RecordLayout& layout = *launch.layout;
  std::vector<Binding> bindings(layout.slots.size());
  tree.bind(launch, bindings);
  std::vector<Place> places(bindings.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (layout.slots[i].holds != Holds::pointer) {
      places[i] = {.bytes = bindings[i].data, .size = bindings[i].extent.after};
      continue;
    }
    const auto& pointer =
        *reinterpret_cast<const RecordedPointer*>(launch.at(layout.slots[i].place));
    if (pointer.buffer == RecordedPointer::no_buffer) continue;
    Buffer* buffer = root_.places()[pointer.buffer].buffer;
    places[i] = {buffer, pointer.address - buffer->gpu_address};
    if (program_.functions[layout.member].slots[i].is_constant &&
        places[i].offset % constant_alignment != 0) {
      const Signature& child = launch.kernel().signature;
      fail<KernelFault>(
          "{}: kernel '{}' was launched with '{}' at an address that is no multiple of {}, which "
          "`constant` memory needs on metal\n  hint: declare it `const device`",
          child.location, child.name, child.parameters[i].name, constant_alignment);
    }
  }
  return places;
}

}  // namespace crosswarp::apple
