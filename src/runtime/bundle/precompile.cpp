#include "runtime/bundle/precompile.hpp"

#include <algorithm>
#include <charconv>

#include "core/ptx_launch.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/cpu/cpu_device.hpp"
#include "runtime/cpu/kernel_code.hpp"
#include "runtime/cpu/launch_plan.hpp"
#include "runtime/fail.hpp"
#include "runtime/kernel_state.hpp"
#include "runtime/platform/fork_safe_lock.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp::bundle {
namespace {

/// What must hold while the compiler runs. Caches see to it for launches.
class Compiling {
  platform::DefaultFloatMode float_mode_;
  std::mutex own_;
  platform::ForkSafeLock no_fork_{own_};
};

std::uint32_t architecture_named(std::string_view name) {
  constexpr std::string_view prefix = "sm_";
  std::uint32_t number = 0;
  if (name.starts_with(prefix)) {
    const char* end = name.data() + name.size();
    const std::string_view suffix(std::from_chars(name.data() + prefix.size(), end, number).ptr,
                                  end);
    if (!suffix.empty() && suffix != "a" && suffix != "f") number = 0;
  }
  if (number < ptx::oldest_architecture) {
    fail("there is no target '{}'; expected cpu, or an NVIDIA architecture from sm_{} on", name,
         ptx::oldest_architecture);
  }
  return ptx::architecture_for(number);
}

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

/// One size may suit only some of a file's kernels, so those that are too large are left out.
std::vector<Counts> fast_sizes(const Signature& signature, std::span<const Size3> asked,
                               bool may_be_child) {
  const GroupLimits limits = cpu::limits_of(signature);
  std::vector<Counts> sizes = {{limits.best_size, 1, 1}};
  if (may_be_child) add_once(sizes, {warp_size, 1, 1});
  for (const Size3& size : asked) {
    const Counts counts =
        checked_group_size(signature.name, "group_size", size, {.max_size = max_group_size});
    if (volume(counts) <= limits.max_size) add_once(sizes, counts);
  }
  return sizes;
}

/// A launch turns the groups of a kernel that is quicker so, and cannot tell.
Counts as_launched(const KernelTraits& traits, const Counts& size) {
  return traits.prefers_columns && !traits.sees_groups
             ? Counts{1, static_cast<std::uint32_t>(volume(size)), 1}
             : size;
}

std::vector<cpu::Variant> cpu_variants(const LoweredKernel& kernel, std::vector<Counts> sizes) {
  const KernelTraits& traits = kernel.traits;
  add_once(sizes, as_launched(traits, sizes.front()));
  // The usual tiles. Rows of any length are quick already.
  for (const std::uint32_t side : {16U, 32U}) {
    if (traits.sees_groups && side * side <= cpu::limits_of(kernel.signature).max_size)
      add_once(sizes, {side, side, 1});
  }
  std::vector<cpu::Variant> layouts;
  for (const Counts& size : sizes) {
    const cpu::Variant variant = cpu::variant_for(traits, {size, size});
    if (variant.layout == cpu::Layout::fixed) layouts.push_back(variant);
  }
  layouts.push_back({.layout = cpu::Layout::line});
  layouts.push_back({.layout = cpu::Layout::general});

  std::vector<cpu::Variant> variants;
  for (cpu::Variant variant : layouts) {
    variant.edge_groups = variant.constant_inputs = true;
    variant.private_accumulators = !traits.accumulators.empty();
    add_once(variants, variant);
    variant.private_accumulators = false;
    add_once(variants, variant);
    variant.constant_inputs = false;
    variant.reversed_views = true;
    variant.large_buffers = variant.layout == cpu::Layout::general;
    add_once(variants, variant);
  }
  return variants;
}

Counts size_or_best(const Signature& signature, std::optional<Size3> group_size) {
  const GroupLimits limits = cpu::limits_of(signature);
  return checked_group_size(signature.name, "group_size", group_size.value_or(limits.best_size),
                            limits);
}

cpu::Variant fast_cpu_variant(const KernelTraits& traits, const Counts& asked) {
  const Counts size = as_launched(traits, asked);
  cpu::Variant variant = cpu::variant_for(traits, {size, size});
  variant.constant_inputs = true;
  variant.private_accumulators = !traits.accumulators.empty();
  return variant;
}

ptx::Variant fast_ptx_variant(std::uint32_t architecture, const Counts& size) {
  ptx::Variant variant = ptx::variant_for(architecture, {{1, 1, 1}, size, size});
  variant.constant_inputs = variant.inline_values = true;
  return variant;
}

std::vector<ptx::Variant> ptx_variants(const KernelTraits& traits, std::uint32_t architecture,
                                       std::span<const Counts> sizes, bool may_be_child) {
  std::vector<ptx::Variant> variants;
  const auto add = [&](ptx::Variant variant) {
    variant.private_accumulators = !traits.accumulators.empty();
    add_once(variants, variant);
    variant.private_accumulators = false;
    add_once(variants, variant);
  };
  for (const Counts& size : sizes) add(fast_ptx_variant(architecture, size));
  ptx::Variant any_size = fast_ptx_variant(architecture, {1, 1, 1});
  add(any_size);
  any_size.whole_groups = any_size.constant_inputs = false;
  add(any_size);
  variants.push_back({.architecture = architecture});
  if (may_be_child) variants.push_back({.architecture = architecture, .merged = true});
  return variants;
}

ReadyCode code_of(const LoweredKernel& kernel, const Targets& targets,
                  std::span<const Size3> group_sizes, bool may_be_child) {
  const std::vector<Counts> sizes = fast_sizes(kernel.signature, group_sizes, may_be_child);
  const Compiling compiling;
  ReadyCode code;
  if (targets.cpu) {
    for (const cpu::Variant& variant : cpu_variants(kernel, sizes)) {
      code.cpu.entries.emplace_back(variant, cpu::image_of(kernel, variant));
    }
  }
  for (const std::uint32_t architecture : targets.architectures) {
    for (const auto& variant : ptx_variants(kernel.traits, architecture, sizes, may_be_child)) {
      code.ptx.entries.emplace_back(variant, compiler().ptx_image(kernel, variant));
    }
  }
  return code;
}

bool launches_root(const LoweredKernel& kernel) {
  return std::ranges::any_of(kernel.sites, [](const MessageSite& site) {
    return site.kind == MessageKind::launch && site.child == 0;
  });
}

}  // namespace

std::vector<std::string> Targets::names() const {
  std::vector<std::string> names(cpu ? 1 : 0, "cpu");
  for (const std::uint32_t number : architectures) names.push_back(fmt::format("sm_{}", number));
  return names;
}

Targets targets_named(std::span<const std::string> names) {
  if (names.empty()) fail("a bundle needs at least one target, such as cpu or sm_90");
  Targets targets;
  for (const std::string& name : names) {
    if (name == "cpu") {
      targets.cpu = true;
    } else {
      targets.architectures.insert(architecture_named(name));
    }
  }
  return targets;
}

ReadyFamily precompile(const LoweredKernel& kernel, const Targets& targets,
                       std::span<const Size3> group_sizes) {
  const bool recurses =
      launches_root(kernel) || std::ranges::any_of(kernel.descendants, launches_root);
  ReadyFamily family;
  family.push_back(code_of(kernel, targets, group_sizes, recurses));
  for (const LoweredKernel& descendant : kernel.descendants) {
    family.push_back(code_of(descendant, targets, group_sizes, true));
  }
  return family;
}

std::string listing(const LoweredKernel& kernel, std::string_view target,
                    std::optional<Size3> group_size, CodeFormat format) {
  const Counts size = size_or_best(kernel.signature, group_size);
  const Compiling compiling;
  if (target != "cpu") {
    return compiler().ptx_listing(kernel, fast_ptx_variant(architecture_named(target), size),
                                  format);
  }
  return compiler().cpu_listing(kernel, fast_cpu_variant(kernel.traits, size), format);
}

}  // namespace crosswarp::bundle

namespace crosswarp {

std::vector<SlowSpot> slow_spots(const Kernel& kernel, std::optional<Size3> group_size) {
  const LoweredKernel& lowered = Kernel::State::of(kernel).lowered;
  const Counts size = bundle::size_or_best(lowered.signature, group_size);
  const bundle::Compiling compiling;
  return compiler("finding a kernel's slow spots needs the compiler")
      .cpu_slow_spots(lowered, bundle::fast_cpu_variant(lowered.traits, size));
}

}  // namespace crosswarp
