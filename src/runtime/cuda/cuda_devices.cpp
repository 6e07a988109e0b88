#include "runtime/cuda/cuda_devices.hpp"

#include <atomic>
#include <deque>

#include "core/limits.hpp"
#include "core/ptx_abi.hpp"
#include "runtime/cuda/card_executable.hpp"
#include "runtime/fail.hpp"
#include "runtime/platform/made_once.hpp"

namespace crosswarp::cuda {
namespace {

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int ordinal) : card_(ordinal), memory_(card_) {}

  const CardFacts& facts() const { return card_.facts(); }

  std::string_view name() const override { return facts().name; }

  DeviceInfo info() const override {
    return {.name = facts().name,
            .model = facts().model,
            .compute_units = facts().units,
            .warp_size = warp_size,
            .max_group_size = max_group_size,
            .max_threads_per_axis = max_threads_per_axis,
            .max_shared_bytes = facts().shared_bytes_per_group,
            .max_private_bytes = max_private_bytes,
            .memory_bytes = facts().memory_bytes};
  }

  DeviceMemory* memory() const override { return &memory_; }

  std::unique_ptr<Executable> prepare(const LoweredKernel& kernel, const ReadyFamily& ready,
                                      const Origin&) const override {
    return make_executable(memory_, kernel, ready);
  }

 private:
  Card card_;
  mutable CardMemory memory_;
};

struct Census {
  Census() : trouble(start_driver()) {
    int count = 0;
    if (trouble.empty() && driver().count_cards(&count) != success) count = 0;
    for (int ordinal = 0; ordinal < count; ++ordinal) add(ordinal);
  }

  /// One bad card must not hide the others, or the CPU.
  void add(int ordinal) {
    try {
      const CardFacts& facts = cards.emplace_back(ordinal).facts();
      if (facts.architecture >= ptx::oldest_architecture) return;
      trouble = fmt::format("{} ({}) is too old: it is sm_{}, and sm_{} or later is needed",
                            facts.name, facts.model, facts.architecture, ptx::oldest_architecture);
      cards.pop_back();
    } catch (const Error& error) {
      trouble = error.what();
    }
  }

  std::string trouble;
  std::deque<CudaDevice> cards;
};

constinit platform::MadeOnce<Census> census;

}  // namespace

std::vector<const Device*> devices() {
  std::vector<const Device*> usable;
  if (is_forked()) return usable;
  for (const CudaDevice& card : census.get().cards) usable.push_back(&card);
  return usable;
}

const Device* find_device(std::string_view name) {
  for (const CudaDevice& card : census.get().cards) {
    if (!is_forked() && (name == "cuda" || name == card.name())) return &card;
  }
  return nullptr;
}

std::string_view trouble() {
  return is_forked() ? fork_advice : std::string_view(census.get().trouble);
}

void wait_for_all() {
  if (!census.is_made()) return;
  for (const Device* card : devices()) card->memory()->wait();
}

}  // namespace crosswarp::cuda
