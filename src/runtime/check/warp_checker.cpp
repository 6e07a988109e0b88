#include "runtime/check/warp_checker.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/check/checker.hpp"
#include "runtime/check/lanes.hpp"

namespace crosswarp {

template <class Work>
void WarpChecker::guarded(Work work) noexcept {
  try {
    if (!has_failed_) work();
  } catch (...) {
    has_failed_ = true;
    checker_.fail_with_current_exception();
  }
}

Shadow* WarpChecker::group_shadow(const CheckSite& site, std::uint64_t bytes) {
  std::unique_ptr<Shadow>& shadow = group_shadows_[{site.memory, site.index}];
  if (shadow && shadow->array_bytes() < bytes) shadow.reset();
  if (!shadow) shadow = std::make_unique<Shadow>(bytes);
  if (site.event == CheckEvent::access) shadow->refine(place_bytes(site));
  if (site.event != CheckEvent::group_array) return shadow.get();
  for (const CheckSite& other : checker_.current.sites) {
    const bool may_reach_it =
        other.event == CheckEvent::access && other.memory == CheckedMemory::unknown;
    if (may_reach_it) shadow->refine(place_bytes(other));
  }
  return shadow.get();
}

ArrayView WarpChecker::view_of(const Parameter& parameter, const Binding& binding) {
  const std::uint64_t before = binding.extent.before;
  ArrayView view{{parameter.name, std::max<std::uint64_t>(parameter.element_bytes, 1), before,
                  binding.extent.bytes()}};
  if (Checker::Region* region = checker_.region_of(binding); region && region->is_written) {
    view.shadow = &region->shadow;
    view.shadow_offset = reinterpret_cast<std::uintptr_t>(binding.data) - before - region->start;
  }
  return view;
}

ArrayView WarpChecker::view_of(const CheckSite& site) {
  const Signature& signature = checker_.current.launch->kernel->signature;
  ArrayView view{{site.array, site.element_bytes, 0, site.array_bytes}};
  if (site.memory == CheckedMemory::parameter) {
    view = view_of(signature.parameters[site.index], checker_.current.bindings[site.index]);
    view.element_bytes = element_bytes_of(signature.parameters[site.index], site);
  }
  view.is_group_memory = is_in_group_memory(site, signature);
  if (view.is_group_memory) view.shadow = group_shadow(site, view.bytes);
  return view;
}

void WarpChecker::begin_launch() {
  views_.clear();
  for (const CheckSite& site : checker_.current.sites) views_.push_back(view_of(site));
  arrays_.clear();
  const auto add_arrays = [&](const Signature& signature, std::span<const Binding> bindings) {
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      if (!bindings[i].data) continue;
      arrays_.push_back({view_of(signature.parameters[i], bindings[i]),
                         reinterpret_cast<std::uintptr_t>(bindings[i].data)});
    }
  };
  add_arrays(checker_.current.launch->kernel->signature, checker_.current.bindings);
  if (checker_.current.launch->parent) add_arrays(checker_.root_signature, checker_.root.bindings);
  device_arrays_ = arrays_.size();
}

void WarpChecker::end_launch() noexcept {
  guarded([&] {
    barriers_.end_group();
    describer_.flush();
  });
}

void WarpChecker::take(const CheckCall& call) noexcept {
  guarded([&] { dispatch(call); });
}

void WarpChecker::add_child(const StreamPart& part) noexcept {
  guarded([&] {
    checker_.history.add_child(*checker_.current.launch, part, launching_.front());
    launching_.pop_front();
  });
}

void WarpChecker::dispatch(const CheckCall& call) {
  const CheckSite& site = checker_.current.sites[call.site];
  const std::uint32_t first_thread = call.warp * warp_size;
  switch (site.event) {
    case CheckEvent::access:
      if (site.memory == CheckedMemory::unknown) return check_unknown_access(call);
      return check_access(call, views_[call.site], call.origin);
    case CheckEvent::start:
      return start_group(call);
    case CheckEvent::group_array:
      if (site.writes)
        std::memset(reinterpret_cast<void*>(call.origin), unwritten_byte, views_[call.site].bytes);
      return arrays_.push_back({views_[call.site], call.origin});
    case CheckEvent::barrier:
      if (barriers_.pass(call, site))
        order_.pass_barrier(!checker_.current.launch->kernel->signature.whole_groups);
      return;
    case CheckEvent::warp_barrier:
      return order_.pass_warp_barrier(call.warp, call.lanes);
    case CheckEvent::fence:
      return order_.pass_fence(call.warp, call.lanes, site.within_group);
    case CheckEvent::launch:
      launching_.clear();
      return for_each_lane(call.lanes, [&](std::uint32_t lane) {
        launching_.push_back(order_.past_of(first_thread + lane));
      });
    case CheckEvent::use:
      return for_each_lane(call.lanes, [&](std::uint32_t lane) {
        if (call.first[lane] != 0)
          describer_.inactive_lane({call.site, first_thread + lane}, call.first[lane] - 1);
      });
    case CheckEvent::end:
      return barriers_.end_threads(call);
    case CheckEvent::shuffle:
      return;
  }
}

void WarpChecker::start_group(const CheckCall& call) {
  barriers_.end_group();
  arrays_.resize(device_arrays_);
  describer_.group = {static_cast<std::uint32_t>(call.first[0]),
                      static_cast<std::uint32_t>(call.first[0] >> 32),
                      static_cast<std::uint32_t>(call.second[0])};
  order_.start_group(volume(checker_.current.launch->sizes.group_size));
  checker_.history.add_group({order_.group_start(), checker_.current.launch, describer_.group});
}

void WarpChecker::check_access(const CheckCall& call, const ArrayView& array,
                               std::uint64_t origin) {
  const CheckSite& site = checker_.current.sites[call.site];
  // A position is in range if neither it nor what is left after it has the sign bit.
  const std::uint64_t last = array.bytes - site.bytes;
  std::uint64_t signs = 0;
  std::uint64_t low_bits = 0;
  const auto add = [&](std::uint32_t lane) {
    const std::uint64_t position = call.first[lane] + array.before;
    signs |= position | (last - position);
    low_bits |= position;
  };
  if (call.lanes == ~0U) {
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) add(lane);
  } else {
    for_each_lane(call.lanes, add);
  }

  std::uint32_t lanes = call.lanes;
  if (signs >> 63 != 0 || (low_bits & (site.alignment - 1)) != 0) {
    for_each_lane(call.lanes, [&](std::uint32_t lane) {
      const Describer::Place place{call.site, call.warp * warp_size + lane};
      const auto offset = static_cast<std::int64_t>(call.first[lane]);
      const std::uint64_t position = call.first[lane] + array.before;
      if ((position | (last - position)) >> 63 != 0) {
        describer_.out_of_range(place, array, offset);
      } else if ((position & (site.alignment - 1)) != 0) {
        describer_.misaligned(place, array, offset);
        if (position % place_bytes(site) == 0) return;
      } else {
        return;
      }
      lanes &= ~(1U << lane);
    });
  }
  if (array.shadow && !array.shadow->is_empty()) races_.check(call, lanes, array, origin);
}

void WarpChecker::check_unknown_access(const CheckCall& call) {
  const CheckSite& site = checker_.current.sites[call.site];
  std::uint32_t left = call.lanes;
  CheckCall part = call;
  for (const auto& [array, origin] : arrays_) {
    part.lanes = 0;
    for_each_lane(left, [&](std::uint32_t lane) {
      part.first[lane] = call.first[lane] - origin;
      if (part.first[lane] + array.before < array.bytes) part.lanes |= 1U << lane;
    });
    left &= ~part.lanes;
    if (part.lanes != 0) check_access(part, array, origin);
  }
  if (site.may_be_own) return;
  for_each_lane(left, [&](std::uint32_t lane) {
    describer_.wild_pointer({call.site, call.warp * warp_size + lane});
  });
}

}  // namespace crosswarp
