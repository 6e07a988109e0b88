#include "runtime/check/findings.hpp"

#include <algorithm>
#include <cstdio>

#include "runtime/check/report_file.hpp"
#include "runtime/check/suppressions.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

constexpr std::size_t max_shown = 20;

std::string text_of(const Finding& finding) {
  if (finding.count < 2 || finding.kind == FindingKind::unwritten_output) return finding.message;
  return fmt::format("{}\n  this happened {} times", finding.message, finding.count);
}

// Orders "file:9" before "file:10".
auto order_of(const Finding& finding) {
  const std::string_view line = line_of(finding.location);
  return std::tuple(finding.is_warning(), line.substr(0, line.rfind(':')), line.size(), line,
                    finding.kind, std::string_view(finding.other_location));
}

}  // namespace

std::string_view line_of(std::string_view location) {
  return location.substr(0, location.rfind(':'));
}

std::size_t Findings::add(Finding finding) {
  const std::string_view own = line_of(finding.location);
  const std::string_view other = line_of(finding.other_location);
  const bool is_by_array = finding.kind == FindingKind::unwritten_output;
  const Key key(finding.kind, std::max(own, other),
                is_by_array ? std::string_view(finding.array) : std::min(own, other));
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = index_.emplace(key, findings_.size());
  if (is_new) {
    findings_.push_back(std::move(finding));
  } else {
    findings_[entry->second].count += finding.count;
  }
  return entry->second;
}

void Findings::count_more(std::size_t finding, std::uint64_t count) {
  const std::scoped_lock lock(mutex_);
  findings_[finding].count += count;
}

bool Findings::has(FindingKind kind) const {
  return std::ranges::count(findings_, kind, &Finding::kind) != 0;
}

// A read that races with the first write also finds its place unwritten, and among racing stores
// some may happen to agree.
bool Findings::is_explained(const Finding& finding) const {
  const auto involves = [](const Finding& race, std::string_view location) {
    return line_of(race.location) == line_of(location) ||
           line_of(race.other_location) == line_of(location);
  };
  return std::ranges::any_of(findings_, [&](const Finding& race) {
    if (race.kind != FindingKind::race || !involves(race, finding.location)) return false;
    return (finding.kind == FindingKind::uninitialised_read && race.array == finding.array) ||
           (finding.kind == FindingKind::same_value_race && involves(race, finding.other_location));
  });
}

void Findings::report(const Safety& safety, const std::string& other_fault) {
  const Suppressions suppressions(safety.suppress);
  std::vector<Finding> kept;
  for (const Finding& finding : findings_) {
    if (!is_explained(finding) && !suppressions.covers(finding)) kept.push_back(finding);
  }
  if (kept.empty()) return;
  std::ranges::sort(kept, {}, order_of);
  append_to_report_file(kept);

  if (kept.front().is_warning()) {
    for (const Finding& warning : kept) {
      if (safety.warn && *safety.warn) {
        (*safety.warn)(warning);
      } else {
        std::fputs(fmt::format("{}\n", text_of(warning)).c_str(), stderr);
      }
    }
    return;
  }
  std::vector<std::string> parts;
  for (const Finding& finding : std::span(kept).first(std::min(kept.size(), max_shown))) {
    parts.push_back(text_of(finding));
  }
  if (kept.size() > max_shown)
    parts.push_back(fmt::format("and {} more findings", kept.size() - max_shown));
  if (!other_fault.empty()) parts.push_back(other_fault);
  throw CheckFault(fmt::format("{}", fmt::join(parts, "\n")), std::move(kept));
}

}  // namespace crosswarp
