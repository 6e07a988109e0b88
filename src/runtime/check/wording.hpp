// The words of findings, whichever device they come from.
#pragma once

#include <string>
#include <string_view>

#include "core/check_site.hpp"
#include "crosswarp/check.hpp"
#include "crosswarp/parameter.hpp"
#include "runtime/launch/sizes.hpp"

namespace crosswarp {

/// An array, as one site sees it. Offsets count from the pointer that the source indexes.
struct NamedArray {
  std::string_view name;
  std::uint64_t element_bytes = 1;
  std::uint64_t before = 0;  ///< The bytes before that pointer.
  std::uint64_t bytes = 0;   ///< All of them.
};

/// The size of what `site` indexes. `extern __shared__` memory has no one type.
std::uint64_t element_bytes_of(const Parameter& parameter, const CheckSite& site);

/// What went wrong, apart from the kernel and thread that it happened in.
struct Wording {
  FindingKind kind;
  std::string what;
  std::string_view hint;
  std::string_view array{};
  std::string detail{};  ///< Follows the thread.
  std::string other_location{};
};

Finding finding_of(const Wording& wording, const std::string& kernel, const std::string& location,
                   const Counts& thread, const Counts& total_threads);

/// "x[3]".
std::string element_at(const NamedArray& array, std::int64_t offset);
const char* verb_for(bool writes, bool is_atomic);

inline FindingKind out_of_range_kind(const CheckSite& site) {
  return site.writes ? FindingKind::out_of_range_write : FindingKind::out_of_range_read;
}

Wording out_of_range_words(const CheckSite& site, const NamedArray& array, std::int64_t offset);
Wording wild_pointer_words(const CheckSite& site);
Wording misaligned_words(const CheckSite& site, const NamedArray& array, std::int64_t offset);

}  // namespace crosswarp
