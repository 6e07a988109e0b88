#include "runtime/cuda/card_executable.hpp"

#include <algorithm>
#include <deque>
#include <optional>

#include "runtime/check/suppressions.hpp"
#include "runtime/cuda/waves.hpp"
#include "runtime/fail.hpp"
#include "runtime/launch/aliasing.hpp"
#include "runtime/launch/arena.hpp"

namespace crosswarp::cuda {
namespace {

constexpr std::uint32_t usual_group_size = 256;
constexpr std::uint64_t max_table_bytes = 16 << 10;
constexpr std::uint64_t threads_per_table_element = 16;

/// A kernel that cannot tell one grouping from another is spared groups that suit a card badly.
LaunchSizes regrouped(const KernelTraits& traits, LaunchSizes sizes, const GroupLimits& limits) {
  const std::uint64_t threads = volume(sizes.group_size);
  const bool is_good = threads % warp_size == 0 && threads >= 64 && threads <= 512;
  if (!traits.sees_groups && !is_good) {
    sizes.group_size = tile_for(sizes.total_threads, limits.best_size);
  }
  return sizes;
}

class CardExecutable final : public Executable {
 public:
  CardExecutable(CardMemory& memory, const LoweredKernel& kernel, const ReadyFamily& ready)
      : memory_(memory),
        card_(memory.card()),
        kernel_(kernel),
        limits_(group_limits_of(kernel.signature, usual_group_size)) {
    add_to_family(kernel, ready);
    for (const LoweredKernel& descendant : kernel.descendants) add_to_family(descendant, ready);
  }

  GroupLimits group_limits() const override { return limits_; }

  std::uint64_t free_shared_bytes() const override {
    return card_.facts().shared_bytes_per_group - kernel_.traits.shared_bytes;
  }

  /// The size with the most resident threads, and the largest on a tie, as the driver would choose.
  GroupLimits tuned_limits(std::uint64_t shared_bytes) const override {
    GroupLimits limits = limits_;
    if (!kernel_.traits.sees_groups) return limits;
    const Residency& residency = family_.front().residency();
    std::uint32_t most = 0;
    for (std::uint32_t warps = residency.largest_good_group / warp_size; warps > 0; --warps) {
      const std::uint32_t size = warps * warp_size;
      const std::uint32_t threads = size * residency.groups_per_unit(size, shared_bytes);
      if (threads <= most) continue;
      most = threads;
      limits.best_size = size;
    }
    return limits;
  }

  Residency residency() const override { return family_.front().residency(); }
  std::uint32_t registers() const override {
    return family_.front().general_function().registers();
  }

  void run(const Launch& launch) override {
    if (launch.safety.time_limit > 0) {
      fail("kernel '{}': a time limit works only on the CPU; name the device 'cpu' for this launch",
           kernel_.signature.name);
    }
    const bool is_guarded = launch.safety.check;
    if (is_guarded) const Suppressions refuses_malformed_entries(launch.safety.suppress);
    const Card::Scope scope(card_);
    const Signature& signature = kernel_.signature;
    const LaunchSizes sizes = regrouped(kernel_.traits, launch.sizes, limits_);
    const Function& function = function_for(sizes, launch.bindings, is_guarded);

    Arena arena;
    const std::span<Binding> bindings = arena.array<Binding>(signature.parameters.size());
    std::ranges::copy(launch.bindings, bindings.begin());
    const std::span<Residency> table =
        arena.array<Residency>(signature.asks_occupancy ? family_.size() : 0);
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = family_[i].residency();
    if (!table.empty()) bindings.back() = {table.data(), {.after = table.size_bytes()}};
    Staging staging(memory_);
    staging.add(signature, function.image(), bindings);

    std::optional<StrayLog> strays;
    if (is_guarded) strays.emplace(memory_, signature, bindings);
    const ReadyLaunch ready{function, sizes, bindings, {}, strays ? &*strays : nullptr};
    if (kernel_.sites.empty()) {
      queue_launch(ready);
      if (!staging.is_written() && !strays) return;
    } else {
      run_tree(launch, ready, table);
    }
    card_.wait(launch.poll);
    staging.copy_back();
    if (strays) strays->report(launch.safety);
  }

 private:
  void run_tree(const Launch& launch, const ReadyLaunch& root, std::span<const Residency> table) {
    const Launch staged{root.sizes, root.bindings.first(launch.bindings.size()), launch.poll,
                        launch.print, launch.safety};
    LaunchTree tree(kernel_, staged, table);
    Waves waves(memory_, family_, root, tree);
    try {
      tree.run([&](std::span<ChildLaunch*> wave) { waves.run(wave); });
    } catch (const KernelFault& fault) {
      // A failed assertion often follows from a stray access.
      if (root.strays && !tree.problems().is_empty())
        root.strays->report(launch.safety, fault.what());
      throw;
    }
  }

  void add_to_family(const LoweredKernel& kernel, const ReadyFamily& ready) {
    const CardFacts& facts = card_.facts();
    if (kernel.traits.shared_bytes > facts.shared_bytes_per_group) {
      fail<CompileError>(
          "{}: error: kernel '{}' declares {} bytes of group memory, but a group on {} has at most "
          "{}",
          kernel.signature.location, kernel.signature.name, kernel.traits.shared_bytes, facts.name,
          facts.shared_bytes_per_group);
    }
    family_.emplace_back(card_, kernel, ready[family_.size()]);
  }

  const Function& function_for(const LaunchSizes& sizes, std::span<const Binding> bindings,
                               bool is_guarded) {
    ptx::Variant variant =
        variant_for(card_.facts().architecture, kernel_.signature, sizes, bindings);
    variant.guarded = is_guarded;
    variant.private_accumulators =
        !is_guarded && variant.native_grid && wants_private_tables(sizes, bindings);
    return family_.front().function(variant);
  }

  /// Tables in group memory make each add cheap, but each block must clear and merge a whole one.
  bool wants_private_tables(const LaunchSizes& sizes, std::span<const Binding> bindings) const {
    std::uint64_t bytes = 0;
    std::uint64_t elements = 0;
    for (const Accumulator& accumulator : kernel_.traits.accumulators) {
      if (!stands_alone(bindings, accumulator.parameter)) return false;
      bytes += bindings[accumulator.parameter].extent.after;
      elements += bindings[accumulator.parameter].extent.after / size_of(accumulator.dtype);
    }
    if (elements == 0 || elements > volume(sizes.total_threads) / threads_per_table_element)
      return false;
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      const bool is_shared = kernel_.signature.parameters[i].kind == ParameterKind::group_memory;
      if (is_shared) bytes += bindings[i].extent.after;
    }
    return bytes <= std::min(max_table_bytes, free_shared_bytes() / 2);
  }

  CardMemory& memory_;
  Card& card_;
  const LoweredKernel& kernel_;
  const GroupLimits limits_;
  mutable std::deque<KernelCode> family_;  // The root's code, then its descendants'.
};

}  // namespace

std::unique_ptr<Executable> make_executable(CardMemory& memory, const LoweredKernel& kernel,
                                            const ReadyFamily& ready) {
  return std::make_unique<CardExecutable>(memory, kernel, ready);
}

}  // namespace crosswarp::cuda
