#include "runtime/cuda/strided_copy.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "crosswarp/module.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/arrays/transfer.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::cuda {
namespace {

constexpr const char* source =
#include "strided_copy.inc"
    ;

constexpr std::int64_t max_threads = 1 << 22;

/// What the kernel moves at a time.
struct Unit {
  const char* type;
  Dtype dtype;
};

constexpr std::array<Unit, 4> units = {{{"uchar", Dtype::uint8},
                                        {"ushort", Dtype::uint16},
                                        {"uint", Dtype::uint32},
                                        {"ulong", Dtype::uint64}}};

/// All the memory that an array spans, as one row.
Array span_of(const Array& array, Dtype dtype) {
  const Extent extent = extent_of(array);
  const auto count = static_cast<std::int64_t>(extent.bytes() / size_of(dtype));
  return Array::view(as_pointer(address_of(array.data()) - extent.before), {count}, dtype,
                     {.device = std::string(array.device())});
}

/// For a program that has bundles, and no compiler.
void copy_through_host(const Array& from, const Array& to) {
  const auto same_view = [](const Array& array, const Array& span) {
    return Array::view(static_cast<std::byte*>(span.data()) + extent_of(array).before,
                       array.shape(), array.dtype(), {.strides = array.strides()});
  };
  const Array from_span = span_of(from, Dtype::uint8).to("cpu");
  const Array to_span = span_of(to, Dtype::uint8).to("cpu");
  copy_elements(same_view(from, from_span), same_view(to, to_span));
  copy_elements(to_span, span_of(to, Dtype::uint8));
}

void copy_by_kernel(const Array& from, const Array& to) {
  const auto element = static_cast<std::int64_t>(size_of(from.dtype()));
  const int rank = std::countr_zero(address_of(from.data()) | address_of(to.data()) | element);
  const Unit& unit = units[rank];
  const std::int64_t unit_bytes = std::int64_t{1} << rank;

  std::vector<CopyAxis> axes = merged_axes(from, to);
  if (unit_bytes < element) axes.push_back({element / unit_bytes, unit_bytes, unit_bytes});
  // Neighbouring threads write neighbouring elements.
  std::ranges::sort(axes, {}, [](const CopyAxis& axis) { return std::abs(axis.to_step); });
  for (CopyAxis& axis : axes) {
    axis.from_step /= unit_bytes;
    axis.to_step /= unit_bytes;
  }
  const std::int64_t count = from.size() * (element / unit_bytes);
  const Kernel kernel = compile(source)[fmt::format("strided_copy<{}>", unit.type)];
  kernel(
      {span_of(from, unit.dtype), span_of(to, unit.dtype), std::as_bytes(std::span(axes)),
       axes.size(), count, extent_of(from).before / unit_bytes, extent_of(to).before / unit_bytes},
      {.total_threads = std::min(count, max_threads), .group_size = 256});
}

}  // namespace

void copy_strided(const Array& from, const Array& to) {
  try {
    copy_by_kernel(from, to);
  } catch (const CompileError&) {
    copy_through_host(from, to);
  }
}

}  // namespace crosswarp::cuda
