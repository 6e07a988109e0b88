#include "runtime/cpu/workspace.hpp"

#include <algorithm>

#include "runtime/cpu/accumulators.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::cpu {
namespace {

constexpr std::size_t always_safe_frame_bytes = 4 << 10;
constexpr std::size_t stack_margin_bytes = 64 << 10;  // For signal handlers and the C library.
constexpr std::size_t max_kept_bytes = 4 << 20;       // Larger memory goes back to the shared pool.

static_assert(Allocation::alignment % scratch_alignment == 0);

// A launch from a destructor that runs after this thread's own finds the flag set.
thread_local bool thread_has_ended = false;

struct KeptMemory {
  ~KeptMemory() { thread_has_ended = true; }
  Allocation memory;
};

thread_local KeptMemory kept;

std::size_t separate_stack_bytes(const LoadedImage& image) {
  if (image.stack_bytes() <= always_safe_frame_bytes) return 0;
  const std::size_t needed = image.stack_bytes() + stack_margin_bytes;
  return needed <= platform::free_stack_bytes() ? 0 : needed;
}

}  // namespace

Workspace::Workspace(const Job& job)
    : job_(job), host_calls_(job), stack_bytes_(separate_stack_bytes(job.image)) {
  // The memory is taken, not borrowed, because a launch's `poll` may itself launch.
  if (!thread_has_ended) memory_ = std::move(kept.memory);
  const std::size_t bytes = lay_out(nullptr);
  if (memory_.size() < bytes) memory_ = Allocation(bytes, Allocation::Contents::zeros);
  lay_out(memory_.data());
  host_calls_.serve(*static_cast<ScratchHeader*>(scratch_));
  for (const Accumulator& table : private_tables()) {
    clear_table(buffers_[table.parameter], table);
  }
}

Workspace::~Workspace() {
  if (!thread_has_ended && memory_.size() <= max_kept_bytes) kept.memory = std::move(memory_);
}

std::span<const Accumulator> Workspace::private_tables() const {
  if (!job_.plan.variant.private_accumulators) return {};
  return job_.kernel.traits.accumulators;
}

/// Returns the bytes needed. With null `memory` it does nothing else.
std::size_t Workspace::lay_out(std::byte* memory) {
  std::size_t used = 0;
  const auto take = [&](std::size_t bytes) {
    std::byte* start = memory ? memory + used : nullptr;
    used += round_up(bytes, Allocation::alignment);
    return start;
  };
  const std::span<const Binding> bindings = job_.launch.bindings;
  buffers_ = reinterpret_cast<Buffer*>(take(bindings.size() * sizeof(Buffer)));
  scratch_ = take(job_.image.scratch_bytes());
  stack_ = take(stack_bytes_);
  const std::span<const Accumulator> tables = private_tables();
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const bool is_own = job_.kernel.signature.parameters[i].kind == ParameterKind::group_memory ||
                        std::ranges::count(tables, i, &Accumulator::parameter) != 0;
    const std::uint64_t bytes = bindings[i].extent.after;
    void* data = is_own ? take(bytes) : bindings[i].data;
    if (memory) buffers_[i] = {data, bytes, bindings[i].extent.before};
  }
  return used;
}

void Workspace::run(std::uint64_t first, std::uint64_t count) {
  auto call = [&] { job_.image.entry()(&job_.plan.sizes, buffers_, scratch_, first, count); };
  if (stack_bytes_ == 0) return call();
  platform::call_on_stack(
      {stack_, stack_bytes_}, [](void* context) { (*static_cast<decltype(call)*>(context))(); },
      &call);
}

void Workspace::rebind() {
  Buffer* buffer = buffers_;
  const Parameter* parameter = job_.kernel.signature.parameters.data();
  for (const Binding& binding : job_.launch.bindings) {
    if (parameter++->kind != ParameterKind::group_memory) {
      *buffer = {binding.data, binding.extent.after, binding.extent.before};
    }
    ++buffer;
  }
}

void Workspace::finish() {
  job_.faults.add(*static_cast<const Fault*>(scratch_));
  for (const Accumulator& table : private_tables()) {
    merge_table(buffers_[table.parameter], job_.launch.bindings[table.parameter].data, table);
  }
}

}  // namespace crosswarp::cpu
