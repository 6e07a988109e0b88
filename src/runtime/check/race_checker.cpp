#include "runtime/check/race_checker.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/check/checker.hpp"
#include "runtime/check/lanes.hpp"

namespace crosswarp {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

}  // namespace

void RaceChecker::check(const cpu::CheckCall& call, std::uint32_t lanes, const ArrayView& array,
                        std::uint64_t origin) {
  const Checker::Current& current = checker_.current;
  const cpu::CheckSite& site = current.sites[call.site];
  const bool is_atomic = site.is_atomic || (site.is_volatile && current.has_fences);
  const auto for_each_thread = [&](auto member) {
    for_each_lane(lanes, [&](std::uint32_t lane) {
      (order_.*member)(call.warp * warp_size + lane, origin + call.first[lane]);
    });
  };
  const bool synchronises = is_atomic && current.synchronises;
  if (synchronises && site.releases) order_.pass_fence(call.warp, lanes, false);
  if (synchronises && site.writes) for_each_thread(&GroupOrder::release);
  if (synchronises && site.reads) for_each_thread(&GroupOrder::acquire);

  const Case event{call, site, array, origin, lanes};
  const Access access(order_.now(), (*current.lines)[call.site], site.writes, is_atomic);
  array.is_group_memory ? check_lanes<true>(event, access) : check_lanes<false>(event, access);
}

// The common cases are decided here from a place's first slot.
template <bool IsGroupMemory>
void RaceChecker::check_lanes(const Case& event, Access access) {
  const Shadow& shadow = *event.array.shadow;
  const unsigned shift = shadow.shift();
  const std::uint64_t places = event.site.bytes >> shift;
  const std::uint64_t zero = event.array.shadow_offset + event.array.before;
  const std::uint32_t first_thread = event.call.warp * warp_size;
  const std::uint64_t now_written = access.writes() ? Access::written : 0;
  const bool needs_value = !access.writes() || event.site.combines;
  const Stamp start = order_.group_start();
  const Stamp barrier = order_.last_barrier();
  const std::uint64_t now = order_.now();
  std::uint64_t* const slots = shadow.first_slots();

  for_each_lane(event.lanes, [&](std::uint32_t lane) {
    const Access own = access.by(first_thread + lane);
    const std::uint64_t first = (zero + event.call.first[lane]) >> shift;
    for (std::uint64_t place = first; place < first + places; ++place) {
      const std::atomic_ref slot(slots[place]);
      const Access old(slot.load(relaxed));
      std::uint64_t was_written = old.word() & Access::written;
      bool is_replaced = old.word() == 0;
      if constexpr (IsGroupMemory) {
        // Nothing from before the last barrier can race, and an earlier group's values are gone.
        if (old.stamp() < start) was_written = 0;
        if (needs_value && was_written == 0) [[unlikely]] {
          describer_.uninitialised({event.call.site, own.thread()}, event.array,
                                   static_cast<std::int64_t>(event.call.first[lane]));
        }
        is_replaced = old.stamp() < barrier;
        if (!is_replaced && !own.writes() && (old.word() & Access::settled) != 0) continue;
      }
      if (!is_replaced && (old.word() & Access::more) == 0 && old.thread() == own.thread() &&
          old.stamp() - start <= now - start) {
        is_replaced = own.is_as_strong_as(old);
        if (!is_replaced && old.stamp() == now && old.is_as_strong_as(own)) continue;
      }
      if (is_replaced) {
        slot.store(own.word() | was_written | now_written, relaxed);
      } else {
        check_place(event, place, own);
      }
    }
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

void RaceChecker::check_place(const Case& event, std::uint64_t place, Access access) {
  const Shadow& shadow = *event.array.shadow;
  const std::uint64_t head = shadow.slot(place).load(relaxed);
  const unsigned used = (head & Access::more) != 0 ? Shadow::slots : 1;

  std::array<std::uint64_t, Shadow::slots + 1> kept{access.word()};
  unsigned count = 1;
  unsigned weakest = 0;
  unsigned weakness = 0;
  unsigned alike = 0;
  bool is_settled = false;
  bool has_write = access.writes();
  for (unsigned number = 0; number < used; ++number) {
    const Access earlier =
        Access(number == 0 ? head : shadow.slot(place, number).load(relaxed)).without_flags();
    if (earlier.word() == 0) break;
    const bool is_before = is_ordered(earlier, access.thread());
    const bool races = !is_before && access.conflicts_with(earlier);
    if (races) report(event, earlier, access);
    if (is_before && access.is_as_strong_as(earlier)) continue;
    const bool is_alike = earlier.kind() == access.kind();
    const unsigned close = closeness(earlier, access);
    const unsigned rank = 1 + (is_alike ? 8 : 0) + (earlier.writes() ? 0 : 4) + close;
    if (rank > weakness) std::tie(weakest, weakness) = std::pair(count, rank);
    alike += is_alike ? 1 : 0;
    has_write |= earlier.writes();
    is_settled |= is_alike && close < 2;
    kept[count++] = earlier.word();
  }
  if (count > Shadow::slots || alike == 2) std::swap(kept[weakest], kept[--count]);

  const bool is_written = (head & Access::written) != 0 || access.writes();
  is_settled &= !has_write && !access.is_atomic();
  shadow.slot(place).store(kept[0] | (count > 1 ? Access::more : 0) |
                               (is_written ? Access::written : 0) |
                               (is_settled ? Access::settled : 0),
                           relaxed);
  for (unsigned number = 1; count > 1 && number < Shadow::slots; ++number) {
    const std::uint64_t word = number < count ? kept[number] : 0;
    if (shadow.slot(place, number).load(relaxed) != word)
      shadow.slot(place, number).store(word, relaxed);
  }
}

void RaceChecker::report(const Case& event, Access earlier, Access access) {
  // A loop around a compare-exchange starts with a plain read, and needs no particular value.
  if ((!earlier.writes() && event.site.compares) ||
      (!access.writes() && earlier.is_atomic() && checker_.line(earlier.line()).compares)) {
    return;
  }
  const cpu::CheckCall& call = event.call;
  const std::uint32_t lane = access.thread() % warp_size;
  bool agree = false;
  if (access.kind() == earlier.kind() && access.writes()) {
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
