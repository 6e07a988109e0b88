#include "runtime/check/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace crosswarp {
namespace {

std::string_view name_of(const NamedArray& array) {
  return array.name.empty() ? "(a local array)" : array.name;
}

}  // namespace

std::uint64_t element_bytes_of(const Parameter& parameter, const CheckSite& site) {
  const bool has_no_type = !parameter.dtype && parameter.element_bytes == 1;
  return std::max<std::uint64_t>(has_no_type ? site.bytes : parameter.element_bytes, 1);
}

Finding finding_of(const Wording& wording, const std::string& kernel, const std::string& location,
                   const Counts& thread, const Counts& total_threads) {
  Finding finding{
      wording.kind, kernel, location, wording.other_location, std::string(wording.array), "", 1};
  finding.message = fmt::format("{}: {}kernel '{}' {}\n  in thread ({}) of ({}){}\n  hint: {}",
                                location, finding.is_warning() ? "warning: " : "", kernel,
                                wording.what, fmt::join(thread, ", "),
                                fmt::join(total_threads, ", "), wording.detail, wording.hint);
  return finding;
}

std::string element_at(const NamedArray& array, std::int64_t offset) {
  const auto size = static_cast<std::int64_t>(array.element_bytes);
  return fmt::format("{}[{}]", name_of(array), offset / size - (offset % size < 0 ? 1 : 0));
}

const char* verb_for(bool writes, bool is_atomic) {
  if (is_atomic) return writes ? "atomically updated" : "atomically read";
  return writes ? "wrote" : "read";
}

Wording out_of_range_words(const CheckSite& site, const NamedArray& array, std::int64_t offset) {
  const auto after = static_cast<std::int64_t>(array.bytes - array.before);
  const bool is_before = offset < -static_cast<std::int64_t>(array.before);
  const std::uint64_t count = std::max<std::int64_t>(after, 0) / array.element_bytes;
  return {out_of_range_kind(site),
          fmt::format("{} {}, but {} has {} element{}", verb_for(site.writes, site.is_atomic),
                      element_at(array, is_before ? offset : std::max(offset, after)),
                      name_of(array), count, count == 1 ? "" : "s"),
          "guard it with a test such as `if (i < n)`, or launch fewer threads", array.name};
}

Wording wild_pointer_words(const CheckSite& site) {
  return {out_of_range_kind(site),
          fmt::format("{} outside every array that this pointer can come from",
                      verb_for(site.writes, site.is_atomic)),
          "check the index, and that the pointer is into an argument"};
}

Wording misaligned_words(const CheckSite& site, const NamedArray& array, std::int64_t offset) {
  const std::string place =
      array.bytes == 0 ? ""
                       : fmt::format(" at byte {} of {}", offset + array.before, name_of(array));
  return {FindingKind::misaligned,
          fmt::format("{} a misaligned value{}: its type needs a multiple of {}",
                      verb_for(site.writes, site.is_atomic), place, site.alignment),
          "a GPU faults here or moves other bytes; use a packed type, or move single elements",
          array.name};
}

}  // namespace crosswarp
