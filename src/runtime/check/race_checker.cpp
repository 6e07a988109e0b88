#include "runtime/check/race_checker.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/check/checker.hpp"
#include "runtime/check/lanes.hpp"
#include "runtime/check/sweeps.hpp"

namespace crosswarp {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;
constexpr std::uint64_t max_copied_bytes = 64;
constexpr std::array settled_by_closeness{Company::settled, Company::settled_in_group,
                                          Company::settled_in_warp};

}  // namespace

void RaceChecker::check(const CheckCall& call, std::uint32_t lanes, const ArrayView& array,
                        std::uint64_t origin) {
  const Checker::Current& current = checker_.current;
  const CheckSite& site = current.sites[call.site];
  const bool is_atomic = site.is_atomic || (site.is_volatile && current.has_fences);
  const auto for_each_thread = [&](auto member) {
    for_each_lane(lanes, [&](std::uint32_t lane) {
      (order_.*member)(call.warp * warp_size + lane, origin + call.first[lane]);
    });
  };
  // A barrier has already ordered all that it could release through group memory.
  const bool synchronises =
      is_atomic && (array.is_group_memory ? current.has_fences : current.synchronises);
  if (synchronises && site.releases) order_.pass_fence(call.warp, lanes, false);
  if (synchronises && site.writes) for_each_thread(&GroupOrder::release);
  if (synchronises && site.reads) for_each_thread(&GroupOrder::acquire);

  const Case event{call, site, array, origin, lanes};
  const Access access(order_.now(), current.lines[call.site], site.writes, is_atomic);
  if (site.is_atomic && site.reads && site.writes && !array.is_group_memory) {
    tickets_.resize(std::max<std::size_t>(tickets_.size(), (call.warp + 1) * warp_size));
    for_each_lane(lanes, [&](std::uint32_t lane) {
      const std::uint32_t thread = call.warp * warp_size + lane;
      tickets_[thread] = {origin + call.first[lane], access.by(thread)};
    });
  }
  if (!array.is_group_memory) {
    if (const std::uint32_t left =
            keep_sweeps(call, lanes, site.bytes, array, access, order_.group_start()))
      check_lanes<false, false>(event, left, access);
  } else if (!site.writes || site.combines) {
    check_lanes<true, true>(event, lanes, access);
  } else {
    check_lanes<true, false>(event, lanes, access);
  }
}

// The common cases are decided here from a place's first slot.
template <bool IsGroupMemory, bool NeedsValue>
void RaceChecker::check_lanes(const Case& event, std::uint32_t lanes, Access access) {
  const Shadow& shadow = *event.array.shadow;
  const unsigned shift = shadow.shift();
  const std::uint64_t zero = event.array.shadow_offset + event.array.before;
  const std::uint64_t* const offsets = event.call.first.data();
  const std::uint64_t first_lanes =
      access.by(event.call.warp * warp_size).word() | (access.writes() ? Access::written : 0);
  const std::uint64_t start = Access::first_at(order_.group_start());
  const std::uint64_t barrier = Access::first_at(order_.last_barrier());
  const std::uint64_t now = Access::first_at(order_.now());
  const std::uint64_t end = Access::first_at(order_.now() + 1);
  std::uint64_t* const slots = shadow.first_slots();

  const auto visit = [&](std::uint32_t lane, std::uint64_t place) __attribute__((always_inline)) {
    const std::uint64_t own = first_lanes + lane * Access::next_thread;
    if (!IsGroupMemory && !shadow.block_of(place).is_expanded()) shadow.expand(place);
    const std::atomic_ref slot(slots[place]);
    const std::uint64_t old = slot.load(relaxed);
    if constexpr (NeedsValue) {
      // An earlier group's values are gone.
      if (old < start || (old & Access::written) == 0) [[unlikely]] {
        report_unwritten(event, lane);
        if (old < barrier) return slot.store(own, relaxed);
      }
    }
    if (IsGroupMemory ? old < barrier : old == 0) {
      return slot.store(NeedsValue ? own | Access::written : own, relaxed);
    }
    const std::uint64_t differences = old ^ own;
    if ((differences & (Access::thread_bits | Access::company_bits)) == 0 &&
        old - start < end - start) {
      if (Access(own).is_as_strong_as(Access(old)))
        return slot.store(own | (old & Access::written), relaxed);
      if (old >= now && Access(old).is_as_strong_as(Access(own))) return;
    } else if (const Company company = Access(old).company();
               company >= Company::settled_in_warp && (differences & Access::kind_bits) == 0) {
      if (company == Company::settled) return;
      if (company == Company::settled_in_group
              ? old - barrier < end - barrier
              : old - now < end - now && Access(old).thread() / warp_size == event.call.warp) {
        return;
      }
    }
    check_place(event, place, Access(own).without_flags());
  };

  const std::uint64_t places = event.site.bytes >> shift;
  if (lanes == ~0U && places == 1) {
    for (std::uint32_t lane = 0; lane < warp_size; ++lane)
      visit(lane, (zero + offsets[lane]) >> shift);
    return;
  }
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const std::uint64_t first = (zero + offsets[lane]) >> shift;
    for (std::uint64_t place = first; place < first + places; ++place) visit(lane, place);
  });
}

bool RaceChecker::is_ordered(Access earlier, std::uint32_t thread) {
  return order_.is_before(earlier, thread) ||
         (checker_.history.has_children() && !order_.is_in_group(earlier) &&
          checker_.history.is_before(earlier, *checker_.current.launch));
}

// A later access is least likely to be ordered after the thread that is furthest from this one.
unsigned RaceChecker::closeness(Access earlier, Access access) const {
  if (!order_.is_in_group(earlier)) return 0;
  return earlier.thread() / warp_size == access.thread() / warp_size ? 2 : 1;
}

// For whom `earlier` is sure to come first, or else harmless, if they make an access like this one.
Company RaceChecker::harmless_for(Access earlier, Access access) const {
  if (!access.conflicts_with(earlier)) return Company::settled;
  if (!order_.is_in_group(earlier)) return Company::others;
  if (earlier.stamp() < order_.last_barrier()) return Company::settled_in_group;
  return order_.is_before_warp(earlier, access.thread() / warp_size) ? Company::settled_in_warp
                                                                     : Company::others;
}

void RaceChecker::check_place(const Case& event, std::uint64_t place, Access access) {
  const Shadow& shadow = *event.array.shadow;
  const Access head(shadow.slot(place).load(relaxed));
  const unsigned used = head.company() == Company::none ? 1 : Shadow::slots;

  std::array<std::uint64_t, Shadow::slots + 1> kept{access.word()};
  unsigned count = 1;
  unsigned weakest = 0;
  unsigned weakness = 0;
  unsigned alike = 0;
  Company witnessed = Company::others;
  Company harmless =
      checker_.current.groups_are_unordered ? Company::settled : Company::settled_in_group;
  for (unsigned number = 0; number < used; ++number) {
    const Access earlier =
        number == 0 ? head.without_flags() : Access(shadow.slot(place, number).load(relaxed));
    if (earlier.word() == 0) break;
    const bool is_before = is_ordered(earlier, access.thread());
    if (is_before && access.is_as_strong_as(earlier)) continue;
    if (!is_before && access.conflicts_with(earlier)) [[unlikely]]
      report(event, earlier, access);
    const bool is_alike = earlier.kind() == access.kind();
    const unsigned close = closeness(earlier, access);
    const unsigned rank = 1 + (is_alike ? 8 : 0) + (earlier.writes() ? 0 : 4) + close;
    if (rank > weakness) std::tie(weakest, weakness) = std::pair(count, rank);
    alike += is_alike ? 1 : 0;
    if (is_alike) witnessed = std::max(witnessed, settled_by_closeness[close]);
    harmless = std::min(harmless, harmless_for(earlier, access));
    kept[count++] = earlier.word();
  }
  if (count > Shadow::slots || alike == 2) std::swap(kept[weakest], kept[--count]);

  const Company company = count == 1 ? Company::none : std::min(witnessed, harmless);
  const std::uint64_t written = access.writes() ? Access::written : head.word() & Access::written;
  shadow.slot(place).store(access.with(company).word() | written, relaxed);
  if (count == 1) return;
  shadow.slot(place, 1).store(kept[1], relaxed);
  // A page of this plane is only taken if it is needed.
  if (count > 2 || shadow.slot(place, 2).load(relaxed) != 0) {
    shadow.slot(place, 2).store(count > 2 ? kept[2] : 0, relaxed);
  }
}

void RaceChecker::report_unwritten(const Case& event, std::uint32_t lane) {
  const Shadow& shadow = *event.array.shadow;
  const std::uint64_t offset = event.call.first[lane];
  // A copy of a small struct takes its padding along, perhaps byte by byte.
  const std::uint64_t element = event.array.element_bytes;
  const bool is_copy = !event.site.reads && !event.site.writes && element <= max_copied_bytes;
  const std::uint64_t start = offset / element * element;
  const std::uint64_t end = is_copy ? std::min(start + element, event.array.bytes) : start;
  for (std::uint64_t byte = start; byte < end; ++byte) {
    const Access part(shadow.slot(byte >> shadow.shift()).load(relaxed));
    if (order_.is_in_group(part) && (part.word() & Access::written) != 0) return;
  }
  describer_.uninitialised({event.call.site, event.call.warp * warp_size + lane}, event.array,
                           static_cast<std::int64_t>(offset));
}

bool RaceChecker::holds_ticket(std::uint32_t thread, std::uint64_t address) const {
  return std::ranges::any_of(tickets_, [&](const Ticket& ticket) {
    return ticket.address == address && order_.is_in_group(ticket.access) &&
           order_.is_before(ticket.access, thread);
  });
}

void RaceChecker::report(const Case& event, Access earlier, Access access) {
  // A loop around a compare-exchange starts with a plain read, and needs no particular value.
  if ((!earlier.writes() && event.site.compares) ||
      (!access.writes() && earlier.is_atomic() && checker_.line(earlier.line()).compares)) {
    return;
  }
  const CheckCall& call = event.call;
  const std::uint32_t lane = access.thread() % warp_size;
  // Whoever draws the last ticket resets the counter. If it was not the last, the next one races.
  if (earlier.is_atomic() && !access.is_atomic() && !event.site.combines && access.writes() &&
      holds_ticket(access.thread(), event.origin + call.first[lane])) {
    return;
  }
  bool agree = false;
  if (access.kind() == earlier.kind() && access.writes() && !event.site.combines &&
      !checker_.line(earlier.line()).combines) {
    // An earlier lane of this very store has not reached memory yet.
    const std::uint32_t other = earlier.thread() % warp_size;
    const bool is_pending = earlier.stamp() == access.stamp() && earlier.line() == access.line() &&
                            earlier.thread() / warp_size == call.warp && other < lane &&
                            (event.lanes >> other & 1) != 0 &&
                            call.first[other] == call.first[lane];
    const void* stored = is_pending
                             ? &call.second[other]
                             : reinterpret_cast<const void*>(event.origin + call.first[lane]);
    agree = event.site.bytes <= sizeof call.second[lane] &&
            std::memcmp(stored, &call.second[lane], event.site.bytes) == 0;
  }
  describer_.race({call.site, access.thread()}, event.array,
                  static_cast<std::int64_t>(call.first[lane]), earlier, agree);
}

}  // namespace crosswarp
