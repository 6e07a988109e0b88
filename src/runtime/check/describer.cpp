#include "runtime/check/describer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/check/checker.hpp"

namespace crosswarp {
namespace {

using enum FindingKind;

std::string_view name_of(const ArrayView& array) {
  return array.name.empty() ? "(a local array)" : array.name;
}

std::string element_at(const ArrayView& array, std::int64_t offset) {
  const auto size = static_cast<std::int64_t>(array.element_bytes);
  return fmt::format("{}[{}]", name_of(array), offset / size - (offset % size < 0 ? 1 : 0));
}

const char* verb_for(bool writes, bool is_atomic) {
  if (is_atomic) return writes ? "atomically updated" : "atomically read";
  return writes ? "wrote" : "read";
}

const char* verb_for(const cpu::CheckSite& site) { return verb_for(site.writes, site.is_atomic); }

}  // namespace

const cpu::CheckSite& Describer::site_of(Place place) const {
  return checker_.current.sites[place.site];
}

bool Describer::is_repeat(FindingKind kind, std::uint32_t site, std::uint32_t other_line) {
  key_ = std::uint64_t{(*checker_.current.lines)[site]} << 32 | other_line << 8 |
         static_cast<unsigned>(kind);
  const auto known = tallies_.find(key_);
  if (known != tallies_.end()) ++known->second.more;
  return known != tallies_.end();
}

void Describer::add(FindingKind kind, Place place, std::string_view array,
                    const std::string& other_location, const std::string& what,
                    std::string_view hint, const std::string& detail) {
  const PastLaunch& launch = *checker_.current.launch;
  Finding finding{kind,
                  launch.kernel->signature.name,
                  site_of(place).location,
                  other_location,
                  std::string(array),
                  "",
                  1};
  finding.message = fmt::format("{}: {}kernel '{}' {}\n  in {} of ({}){}\n  hint: {}",
                                finding.location, finding.is_warning() ? "warning: " : "",
                                finding.kernel, what, launch.describe_thread(group, place.thread),
                                fmt::join(launch.sizes.total_threads, ", "), detail, hint);
  tallies_[key_] = {checker_.findings.add(std::move(finding)), 0};
}

void Describer::flush() {
  for (auto& [key, tally] : tallies_)
    checker_.findings.count_more(tally.finding, std::exchange(tally.more, 0));
}

void Describer::out_of_range(Place place, const ArrayView& array, std::int64_t offset) {
  const cpu::CheckSite& site = site_of(place);
  const FindingKind kind = site.writes ? out_of_range_write : out_of_range_read;
  if (is_repeat(kind, place.site)) return;
  const auto after = static_cast<std::int64_t>(array.bytes - array.before);
  const bool is_before = offset + static_cast<std::int64_t>(array.before) < 0;
  const std::uint64_t count = std::max<std::int64_t>(after, 0) / array.element_bytes;
  add(kind, place, array.name, "",
      fmt::format("{} {}, but {} has {} element{}", verb_for(site),
                  element_at(array, is_before ? offset : std::max(offset, after)), name_of(array),
                  count, count == 1 ? "" : "s"),
      "guard it with a test such as `if (i < n)`, or launch fewer threads");
}

void Describer::wild_pointer(Place place) {
  const cpu::CheckSite& site = site_of(place);
  const FindingKind kind = site.writes ? out_of_range_write : out_of_range_read;
  if (is_repeat(kind, place.site)) return;
  add(kind, place, "", "",
      fmt::format("{} outside every array that this pointer can come from", verb_for(site)),
      "check the index, and that the pointer is into an argument");
}

void Describer::misaligned(Place place, const ArrayView& array, std::int64_t offset) {
  if (is_repeat(FindingKind::misaligned, place.site)) return;
  const cpu::CheckSite& site = site_of(place);
  add(FindingKind::misaligned, place, array.name, "",
      fmt::format("{} a misaligned value at byte {} of {}: its type needs a multiple of {}",
                  verb_for(site), offset + array.before, name_of(array), site.alignment),
      "a GPU faults here or moves other bytes; use a packed type, or move single elements");
}

void Describer::uninitialised(Place place, const ArrayView& array, std::int64_t offset) {
  if (is_repeat(uninitialised_read, place.site)) return;
  add(uninitialised_read, place, array.name, "",
      fmt::format("{} {}, which is group memory that was never written", verb_for(site_of(place)),
                  element_at(array, offset)),
      "group memory does not start as zero; write it first, and then pass a barrier");
}

void Describer::race(Place place, const ArrayView& array, std::int64_t offset, Access earlier,
                     bool agree) {
  const FindingKind kind = agree ? same_value_race : FindingKind::race;
  if (is_repeat(kind, place.site, earlier.line())) return;
  const LaunchHistory::Group other = checker_.history.group_of(earlier);
  const cpu::CheckSite& site = site_of(place);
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
  const std::string& other_location = checker_.line(earlier.line()).location;
  add(kind, place, array.name, other_location,
      fmt::format("has a race {}: it {} {}", between, verb_for(site), element_at(array, offset)),
      agree ? "all store the same value, which is harmless on today's GPUs; one thread could do it"
            : hint,
      fmt::format(", while {}{} {} it at {}",
                  other.launch->describe_thread(other.position, earlier.thread()), of_launch,
                  verb_for(earlier.writes(), earlier.is_atomic()), other_location));
}

void Describer::skipped_barrier(Place place) {
  if (is_repeat(divergent_barrier, place.site)) return;
  add(divergent_barrier, place, "", "", "has a barrier that only some of a group's threads reach",
      "move the barrier to where every thread that has not returned passes it",
      ", which went on without it");
}

void Describer::different_barriers(Place place, std::uint32_t other_site) {
  if (is_repeat(divergent_barrier, place.site, (*checker_.current.lines)[other_site])) return;
  const std::string& other = checker_.current.sites[other_site].location;
  add(divergent_barrier, place, "", other,
      "has a barrier that only some of a group's threads reach",
      "move the barrier to where every thread that has not returned passes it",
      fmt::format(", while others waited at {}", other));
}

void Describer::inactive_lane(Place use, std::uint32_t shuffle_site) {
  if (is_repeat(FindingKind::inactive_lane, shuffle_site)) return;
  add(FindingKind::inactive_lane, {shuffle_site, use.thread}, "", "",
      "used what this shuffle read from an inactive lane",
      "let all 32 lanes reach the shuffle, or drop its result where the other lane is absent",
      fmt::format(", at {}", site_of(use).location));
}

}  // namespace crosswarp
