#include "runtime/check/describer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/check/checker.hpp"

namespace crosswarp {
namespace {

using enum FindingKind;

constexpr std::string_view barrier_trouble =
    "has a barrier that only some of a group's threads reach";
constexpr std::string_view barrier_hint =
    "move the barrier to where every thread that has not returned passes it";

}  // namespace

const CheckSite& Describer::site_of(Place place) const {
  return checker_.current.sites[place.site];
}

bool Describer::is_repeat(FindingKind kind, std::uint32_t site, std::uint32_t other_line) {
  key_ = std::uint64_t{checker_.current.lines[site]} << 32 | other_line << 8 |
         static_cast<unsigned>(kind);
  const auto known = tallies_.find(key_);
  if (known != tallies_.end()) ++known->second.more;
  return known != tallies_.end();
}

void Describer::add(Place place, const Wording& wording) {
  const PastLaunch& launch = *checker_.current.launch;
  tallies_[key_] = {checker_.findings.add(finding_of(
                        wording, launch.kernel->signature.name, site_of(place).location,
                        launch.position_of(group, place.thread), launch.sizes.total_threads)),
                    0};
}

void Describer::flush() {
  for (auto& [key, tally] : tallies_)
    checker_.findings.count_more(tally.finding, std::exchange(tally.more, 0));
}

void Describer::out_of_range(Place place, const ArrayView& array, std::int64_t offset) {
  if (is_repeat(out_of_range_kind(site_of(place)), place.site)) return;
  add(place, out_of_range_words(site_of(place), array, offset));
}

void Describer::wild_pointer(Place place) {
  if (is_repeat(out_of_range_kind(site_of(place)), place.site)) return;
  add(place, wild_pointer_words(site_of(place)));
}

void Describer::misaligned(Place place, const ArrayView& array, std::int64_t offset) {
  if (is_repeat(FindingKind::misaligned, place.site)) return;
  add(place, misaligned_words(site_of(place), array, offset));
}

void Describer::uninitialised(Place place, const ArrayView& array, std::int64_t offset) {
  // The kernel libraries' own running totals may start anywhere.
  if (array.name.starts_with("__cw_")) return;
  if (is_repeat(uninitialised_read, place.site)) return;
  const CheckSite& site = site_of(place);
  add(place,
      {uninitialised_read,
       fmt::format("{} {}, which is group memory that was never written",
                   verb_for(site.writes && site.is_atomic, site.is_atomic),
                   element_at(array, offset)),
       "group memory does not start as zero; write it first, and then pass a barrier", array.name});
}

void Describer::race(Place place, const ArrayView& array, std::int64_t offset, Access earlier,
                     bool agree) {
  const FindingKind kind = agree ? same_value_race : FindingKind::race;
  if (is_repeat(kind, place.site, earlier.line())) return;
  const LaunchHistory::Group other = checker_.history.group_of(earlier);
  const CheckSite& site = site_of(place);
  const char* between = "in one warp";
  const char* hint =
      "put a warp barrier (__syncwarp, simdgroup_barrier) between them, or use atomics";
  std::string of_launch;
  if (other.launch != checker_.current.launch) {
    between = "between launches";
    hint = "put them in one stream, or launch the later one into the tail stream";
    of_launch = fmt::format(" of another launch, of '{}',", other.launch->kernel->signature.name);
  } else if (other.position != group) {
    between = "between groups";
    hint =
        "a barrier does not order groups; use atomics, a fence and an atomic flag, or a second "
        "launch";
  } else if (earlier.thread() / warp_size != place.thread / warp_size) {
    between = "between warps";
    hint = "put a barrier between them, or use atomics";
  }
  const Checker::Line& other_line = checker_.line(earlier.line());
  const auto verb = [](bool writes, bool is_atomic, bool combines) {
    return writes && combines && !is_atomic ? "updated" : verb_for(writes, is_atomic);
  };
  add(place,
      {kind,
       fmt::format("has a race {}: it {} {}", between,
                   verb(site.writes, site.is_atomic, site.combines), element_at(array, offset)),
       agree ? "all store the same value, which is harmless on today's GPUs; one thread could do it"
             : hint,
       array.name,
       fmt::format(", while thread ({}){} {} it at {}",
                   fmt::join(other.launch->position_of(other.position, earlier.thread()), ", "),
                   of_launch, verb(earlier.writes(), earlier.is_atomic(), other_line.combines),
                   other_line.location),
       other_line.location});
}

void Describer::skipped_barrier(Place place) {
  if (is_repeat(divergent_barrier, place.site)) return;
  add(place, {divergent_barrier, std::string(barrier_trouble), barrier_hint, "",
              ", which went on without it"});
}

void Describer::different_barriers(Place place, std::uint32_t other_site) {
  if (is_repeat(divergent_barrier, place.site, checker_.current.lines[other_site])) return;
  const std::string& other = checker_.current.sites[other_site].location;
  add(place, {divergent_barrier, std::string(barrier_trouble), barrier_hint, "",
              fmt::format(", while others waited at {}", other), other});
}

void Describer::inactive_lane(Place use, std::uint32_t shuffle_site) {
  if (is_repeat(FindingKind::inactive_lane, shuffle_site)) return;
  add({shuffle_site, use.thread},
      {FindingKind::inactive_lane, "used what this shuffle read from an inactive lane",
       "let the other lane reach this very shuffle, not one in another branch, or drop the result "
       "where that lane is absent",
       "", fmt::format(", at {}", site_of(use).location)});
}

}  // namespace crosswarp
