#include "runtime/check/checker.hpp"

#include <algorithm>
#include <bit>

#include "runtime/check/suppressions.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

std::uint64_t start_of(const Binding& binding) {
  return reinterpret_cast<std::uintptr_t>(binding.data) - binding.extent.before;
}

}  // namespace

std::uint32_t place_bytes(const CheckSite& site) {
  return 1U << std::countr_zero(site.bytes | site.alignment | 8U);
}

bool is_in_group_memory(const CheckSite& site, const Signature& signature) {
  return site.memory == CheckedMemory::group_array ||
         (site.memory == CheckedMemory::parameter &&
          signature.parameters[site.index].kind == ParameterKind::group_memory);
}

Checker::Checker(const LoweredKernel& kernel, const Launch& launch)
    : root_signature(kernel.signature), root(launch) {
  const Suppressions refuses_malformed_entries(launch.safety.suppress);
  std::vector<std::tuple<std::uint64_t, std::uint64_t, bool>> spans;
  for (std::size_t i = 0; i < launch.bindings.size(); ++i) {
    const Binding& binding = launch.bindings[i];
    if (!binding.data || binding.extent.bytes() == 0) continue;
    spans.emplace_back(start_of(binding), start_of(binding) + binding.extent.bytes(),
                       root_signature.parameters[i].written);
  }
  std::ranges::sort(spans);
  for (auto span = spans.begin(); span != spans.end();) {
    auto [start, end, is_written] = *span;
    for (++span; span != spans.end() && std::get<0>(*span) < end; ++span) {
      end = std::max(end, std::get<1>(*span));
      is_written |= std::get<2>(*span);
    }
    regions_.emplace_back(start, end - start, is_written);
  }
}

Checker::Region* Checker::region_of(const Binding& binding) {
  const auto found = std::ranges::find_if(regions_, [&](const Region& region) {
    return start_of(binding) - region.start < region.shadow.array_bytes();
  });
  return found == regions_.end() || binding.extent.bytes() == 0 ? nullptr : &*found;
}

const std::vector<std::uint32_t>& Checker::lines_of(std::span<const CheckSite> sites) {
  std::vector<std::uint32_t>& numbers = lines_by_image_[sites.data()];
  for (const CheckSite& site : sites.subspan(numbers.size())) {
    const auto [entry, is_new] = line_numbers_.emplace(site.location, lines_.size());
    if (is_new) lines_.push_back({site.location});
    if (lines_.size() > max_checked_lines) {
      fail<Error>("the checker cannot follow more than {} places in the source; split the kernel",
                  max_checked_lines);
    }
    lines_[entry->second].compares |= site.compares;
    lines_[entry->second].combines |= site.combines;
    numbers.push_back(entry->second);
  }
  return numbers;
}

void Checker::refine_shadows() {
  for (const CheckSite& site : current.sites) {
    if (site.event != CheckEvent::access) continue;
    const auto refine = [&](Region* region, const Binding& through) {
      if (!region || !region->is_written) return;
      // Arguments that overlap need not be a whole number of elements apart.
      const std::uint64_t apart = start_of(through) - region->start;
      region->shadow.refine(1U << std::countr_zero(apart | place_bytes(site)));
    };
    const auto through = site.memory == CheckedMemory::parameter
                             ? current.bindings.subspan(site.index, 1)
                         : site.memory == CheckedMemory::unknown ? root.bindings
                                                                 : std::span<const Binding>();
    for (const Binding& binding : through) refine(region_of(binding), binding);
  }
}

void Checker::begin(const ChildLaunch& launch, std::span<const Binding> bindings,
                    std::span<const CheckSite> sites, bool edges_are_dense) {
  PastLaunch& past = history.begin(launch);
  past.edges_are_dense = edges_are_dense;
  current = {&past, bindings, sites, lines_of(sites)};
  const auto any = [&](auto test) { return std::ranges::any_of(sites, test); };
  current.has_fences =
      any([](const CheckSite& site) { return site.event == CheckEvent::fence || site.releases; });
  // Metal's barriers are fences for the whole device.
  const bool barriers_release =
      !launch.kernel().signature.whole_groups &&
      any([](const CheckSite& site) { return site.event == CheckEvent::barrier; });
  const auto can_acquire = [&](const CheckSite& site) {
    return site.is_atomic && site.reads && !is_in_group_memory(site, launch.kernel().signature);
  };
  current.synchronises = current.has_fences || (barriers_release && any(can_acquire));
  current.groups_are_unordered =
      !current.synchronises && launch.depth == 0 && launch.layout->is_leaf;
  refine_shadows();
}

WarpChecker& Checker::lend() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) {
    if (workers_.size() == max_checking_workers)
      fail<Error>("the checker has no room for another worker");
    idle_.reserve(workers_.size() + 1);  // So that taking one back cannot fail.
    idle_.push_back(&workers_.emplace_back(*this, workers_.size()));
  }
  WarpChecker& checker = *idle_.back();
  idle_.pop_back();
  checker.begin_launch();
  return checker;
}

void Checker::take_back(WarpChecker& checker) {
  checker.end_launch();
  const std::scoped_lock lock(mutex_);
  idle_.push_back(&checker);
}

void Checker::fail_with_current_exception() noexcept {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
}

void Checker::throw_if_failed() {
  if (failure_) std::rethrow_exception(failure_);
}

void Checker::check_outputs() {
  for (std::size_t i = 0; i < root.bindings.size(); ++i) {
    if (!root.bindings[i].must_be_filled) continue;
    const Parameter& output = root_signature.parameters[i];
    const Region* region = region_of(root.bindings[i]);
    if (!region) continue;
    const Shadow& shadow = region->shadow;
    const std::uint64_t elements = root.bindings[i].extent.after / output.element_bytes;
    std::uint64_t missing = 0;
    std::uint64_t first = 0;
    for (std::uint64_t element = 0; element < elements; ++element) {
      const std::uint64_t offset =
          start_of(root.bindings[i]) - region->start + element * output.element_bytes;
      if (!shadow.is_empty() && shadow.was_written(offset >> shadow.shift())) continue;
      if (missing++ == 0) first = element;
    }
    if (missing == 0) continue;
    findings.add(
        {.kind = FindingKind::unwritten_output,
         .kernel = root_signature.name,
         .location = root_signature.location,
         .array = output.name,
         .message = fmt::format(
             "{0}: kernel '{1}' never wrote {2} of the {3} elements of {4}; the first is {4}[{5}]\n"
             "  hint: `grid` counts threads, not groups, and this launch had ({6}); if some "
             "elements are meant to be left, give init_value",
             root_signature.location, root_signature.name, missing, elements, output.name, first,
             fmt::join(root.sizes.total_threads, ", ")),
         .count = missing});
  }
}

}  // namespace crosswarp
