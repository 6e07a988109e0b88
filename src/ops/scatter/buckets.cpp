#include "ops/scatter/buckets.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/arithmetic.hpp"

namespace crosswarp::ops::scatter {
namespace {

// A plan does not know y's dtype, so these count bins of four bytes.
constexpr std::int64_t cached_bins = cached_bytes / 4;
constexpr std::uint32_t line_shift = 4;
constexpr std::int64_t min_updates_per_line = 2;

bool is_scattered(const Site& site, const Indices& refs) {
  const Array seen = Array::zeros({(1 << sample_hash_bits) / 32}, Dtype::uint32);
  const Array lines = Array::empty({1}, Dtype::uint32);
  Call call(site, "scatter_sample.metal");
  call.refs(refs).job.shift = line_shift;
  call.run({refs.list.memory, seen, lines}, 1, 1);
  return lines.elements<std::uint32_t>()[0] > sampled_stretch * sampled_stretches * 3 / 4;
}

/// Values are written to all buckets at once, which a CPU does well for a dozen or two.
std::uint32_t bucket_shift(std::int64_t bins) {
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bins - 1)));
  return std::clamp(bits - 4, 16, 20);
}

/// Returns the buckets' starts.
Array turn_counts_into_cursors(const Array& cursors) {
  const auto counts = cursors.elements<std::uint32_t>();
  std::vector<std::uint32_t> starts{0};
  for (std::size_t bucket = 0; bucket < max_buckets; ++bucket) {
    std::uint32_t next = starts.back();
    for (std::size_t at = bucket; at < counts.size(); at += max_buckets) {
      next += std::exchange(counts[at], next);
    }
    starts.push_back(next);
  }
  return Array::copy_of(starts);
}

}  // namespace

std::optional<SortedIndices> sort_if_scattered(const Site& site, const Indices& refs) {
  const std::int64_t count = refs.count();
  if (!site.is_cpu || refs.bins <= cached_bins || std::max(refs.bins, count) > max_count ||
      count < (refs.bins >> line_shift) * min_updates_per_line || !is_scattered(site, refs)) {
    return {};
  }
  const std::uint32_t shift = bucket_shift(refs.bins);
  const std::int64_t parts = std::clamp<std::int64_t>(count >> 18, 1, 4 * site.compute_units);
  const auto run = [&](bool counts, std::initializer_list<Array> arrays) {
    Call call(site, "scatter_sort.metal");
    call.refs(refs).with("COUNTS", counts);
    call.job.shift = shift;
    call.job.part_size = ceil_div(count, parts);
    call.run(arrays, parts, 1);
  };
  const Array cursors = Array::zeros({parts, max_buckets}, Dtype::uint32);
  run(true, {refs.list.memory, cursors});
  SortedIndices sorted{.keys = {Matrix::empty(count, 1, Dtype::uint32, site.device), refs.bins},
                       .places = Array::empty({count}, Dtype::uint32),
                       .starts = turn_counts_into_cursors(cursors),
                       .shift = shift,
                       .buckets = ((refs.bins - 1) >> shift) + 1};
  run(false, {refs.list.memory, cursors, sorted.keys.list.memory, sorted.places});
  return sorted;
}

}  // namespace crosswarp::ops::scatter
