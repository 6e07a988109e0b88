#include "runtime/check/group_order.hpp"

#include <utility>

#include "runtime/check/lanes.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

constexpr unsigned table_bits = 16;
constexpr std::size_t device_wide = 0, any_scope = 1;

std::uint64_t hash_of(std::uint64_t address) {
  return address * 0x9e37'79b9'7f4a'7c15 >> (64 - table_bits);
}

std::uint64_t place_of(std::uint64_t address) {
  return std::uint64_t{1} << (hash_of(address) >> (table_bits - 6));
}

}  // namespace

GroupOrder::GroupOrder(std::uint32_t worker) : now_(Stamp{worker} << clock_bits) {}

Stamp GroupOrder::advance() {
  if ((now_ + 1) % (Stamp{1} << clock_bits) == 0) {
    fail<Error>(
        "the checker cannot follow more than 2^31 groups and barriers; check a smaller case");
  }
  return ++now_;
}

void GroupOrder::start_group(std::uint32_t threads) {
  if (threads_.size() < threads) threads_.resize((threads + warp_size - 1) / warp_size * warp_size);
  start_ = barrier_ = advance();
  acquired_by_any_ = acquired_by_all_ = {};
}

void GroupOrder::pass_barrier(bool is_fence) {
  barrier_ = advance();
  if (is_fence) last_fence_.fill(barrier_);
  fenced_by_barrier_ = last_fence_;
  acquired_by_all_ = acquired_by_any_;
}

void GroupOrder::pass_warp_barrier(std::uint32_t warp, std::uint32_t lanes) {
  const Stamp stamp = advance();
  const std::uint32_t first = warp * warp_size;
  if (acquired_by_any_.places != 0) {
    Acquired by_any;
    for_each_lane(lanes, [&](std::uint32_t lane) { by_any.add(acquired_by(first + lane)); });
    for_each_lane(lanes, [&](std::uint32_t lane) { add_acquired(first + lane, by_any); });
  }
  // Lanes that fence and then meet may leave the atomic write to one of them.
  for_each_lane(last_fence_[any_scope] > barrier_ ? lanes : 0, [&](std::uint32_t lane) {
    Thread& thread = threads_[first + lane];
    for (Past& past : thread.fenced) {
      if (std::exchange(past.of_warp, past.of_thread) != past.of_thread) thread.released_to = 0;
    }
  });
  if (lanes == ~0U) {
    met_whole_[warp] = stamp;
    return;
  }
  std::array<Stamp, warp_size> met{};
  for_each_lane(lanes, [&](std::uint32_t lane) {
    std::ranges::transform(met, threads_[first + lane].met_lane, met.begin(),
                           [](Stamp a, Stamp b) { return std::max(a, b); });
    met[lane] = stamp;
  });
  for_each_lane(lanes, [&](std::uint32_t lane) {
    threads_[first + lane].met_lane = met;
    threads_[first + lane].met_warp = stamp;
  });
}

Past GroupOrder::past_of(std::uint32_t thread) {
  return {start_, barrier_, met_warp(thread), advance(), thread};
}

void GroupOrder::pass_fence(std::uint32_t warp, std::uint32_t lanes, bool within_group) {
  const Stamp stamp = advance();
  const std::size_t widest = within_group ? any_scope : device_wide;
  std::fill(last_fence_.begin() + widest, last_fence_.end(), stamp);
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const std::uint32_t number = warp * warp_size + lane;
    Thread& thread = threads_[number];
    std::fill(thread.fenced.begin() + widest, thread.fenced.end(),
              Past{start_, barrier_, met_warp(number), stamp, number});
    thread.released_to = 0;
  });
}

GroupOrder::Acquired GroupOrder::acquired_by(std::uint32_t thread) const {
  Acquired acquired = acquired_by_all_;
  if (threads_[thread].acquired_in == start_) acquired.add(threads_[thread].acquired);
  return acquired;
}

void GroupOrder::add_acquired(std::uint32_t thread, const Acquired& more) {
  Acquired acquired = acquired_by(thread);
  acquired.add(more);
  threads_[thread].acquired = acquired;
  threads_[thread].acquired_in = start_;
  acquired_by_any_.add(more);
}

void GroupOrder::acquire(std::uint32_t thread, std::uint64_t address) {
  const std::uint64_t places = released_at_.empty() ? 0 : released_at_[hash_of(address)];
  if (places != 0) add_acquired(thread, {places, releases_.size()});
}

void GroupOrder::release(std::uint32_t thread, std::uint64_t address) {
  Thread& own = threads_[thread];
  const std::uint64_t place = place_of(address);
  if (std::max(own.fenced[any_scope].of_thread, fenced_by_barrier_[any_scope]) <= start_) return;
  released_at_.resize(std::size_t{1} << table_bits);
  released_at_[hash_of(address)] |= place | acquired_by(thread).places;

  // Once a barrier has followed a fence, any thread's write releases what that fence covered.
  const bool has_own = own.fenced[any_scope].of_thread > barrier_;
  if (has_own && (own.released_to & place) != 0) return;
  own.released_to |= place;
  for (const std::size_t scope : {device_wide, any_scope}) {
    Past past = own.fenced[scope].of_thread > barrier_ ? own.fenced[scope] : Past{start_};
    past.of_group = std::max(past.of_group, fenced_by_barrier_[scope]);
    if (scope == device_wide || last_fence_[any_scope] != last_fence_[device_wide]) {
      add_release(past, place, scope == any_scope);
    }
  }
}

void GroupOrder::add_release(const Past& past, std::uint64_t place, bool within_group) {
  if (!releases_.empty() && past.of_thread == 0) {
    Release& last = releases_.back();
    if (last.past.group_start == start_ && last.past.of_thread == 0 &&
        last.past.of_group == past.of_group && last.within_group == within_group) {
      last.places |= place;
      return;
    }
  }
  releases_.push_back({past, now_, place, within_group});
}

bool GroupOrder::was_released(Access earlier, std::uint32_t thread) const {
  const Acquired acquired = acquired_by(thread);
  const auto end = releases_.begin() + static_cast<std::ptrdiff_t>(acquired.count);
  for (auto release =
           std::ranges::upper_bound(releases_.begin(), end, earlier.stamp(), {}, &Release::stamp);
       release != end && release->past.group_start <= earlier.stamp(); ++release) {
    if ((release->places & acquired.places) != 0 && release->past.has(earlier) &&
        (!release->within_group || is_in_group(earlier))) {
      return true;
    }
  }
  return false;
}

}  // namespace crosswarp
