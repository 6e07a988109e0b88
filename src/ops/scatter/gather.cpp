#include <array>
#include <bit>

#include "ops/scatter/indices.hpp"
#include "runtime/arithmetic.hpp"

namespace crosswarp {
namespace {

using namespace ops::scatter;

constexpr std::uint32_t indices_per_thread = 4096;

/// Only bits are moved, so one kernel serves all dtypes of a size.
Array as_words(const Array& array) {
  constexpr std::array words{Dtype::uint8, Dtype::uint16, Dtype::uint32, Dtype::uint64};
  // A complex number is aligned as a float is.
  const bool is_pair = array.dtype() == Dtype::complex64;
  return reinterpreted(array, words[is_pair ? 2 : std::countr_zero(size_of(array.dtype()))]);
}

}  // namespace

Array gather(const Array& y, const Refs& refs, const GatherOptions& options) {
  constexpr std::array<std::string_view, 2> names{"y", "refs"};
  const Site site("gather", options.device, options.poll, std::array{y, array_of(refs)}, names);
  const Array result = Array::empty(indexed_shape(site.function, y, refs), y.dtype(), site.device);
  GivenIndices indices(site, refs, y.shape()[0]);
  if (result.size() == 0 || y.size() == 0) {
    indices.check();
    return result.to(site.home);
  }

  const Matrix from = Matrix::view_or_copy_of(as_words(y.to(site.device)), 1);
  const Matrix to = Matrix::view_or_copy_of(as_words(result), array_of(refs).ndim());
  const Array flags = indices.new_flags();
  for (std::int64_t first = 0; first < to.rows; first += max_count) {
    const bool is_cached = from.bytes() <= cached_bytes;
    const bool is_in_order = site.is_cpu && is_cached && from.width == 1;
    Call call(site, is_in_order ? "gather_in_order.metal" : "gather.metal");
    call.y(from).refs(indices.all().part(first, max_count)).x(to.part(first, max_count));
    const auto arrays = {from.memory, indices.all().list.memory, to.memory, flags};
    if (is_in_order) {
      call.job.part_size = indices_per_thread;
      call.run(arrays, ceil_div(call.job.count, indices_per_thread), 1);
      continue;
    }
    call.with("PREFETCHES", site.is_cpu && call.has_narrow_rows() && !is_cached)
        .run_on_cells(arrays);
  }
  indices.throw_if_out_of_range(flags);
  return result.to(site.home);
}

}  // namespace crosswarp
