#include "crosswarp/scatter.hpp"

#include <array>

#include "ops/formula/promotion.hpp"
#include "ops/fusion/shapes.hpp"
#include "ops/fusion/walk.hpp"
#include "ops/scatter/update.hpp"
#include "runtime/arrays/convert.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/arrays/transfer.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

using namespace ops::scatter;
using ops::kind_of;
using ops::may_overlap;
using ops::shape_text;

void check_target(std::string_view function, Operation operation, const Array& y) {
  if (y.is_read_only()) fail("{}: y is read-only, but is updated in place; pass a copy", function);
  if (repeats_elements(y)) {
    fail("{}: y is a broadcast array with strides ({}), but is updated in place; pass a copy",
         function, fmt::join(y.strides(), ", "));
  }
  if (y.dtype() == Dtype::complex64 && operation != Operation::add) {
    fail("{}: complex numbers have no order; pass their real or imaginary parts", function);
  }
}

Array values_for(std::string_view function, const ScatterValues& x, Dtype target) {
  if (const auto* number = std::get_if<Scalar>(&x)) {
    Array one = Array::empty({}, target);
    if (!store_if_fits(one.data(), target, *number)) {
      fail("{}: x is {}, but y has dtype {}, which holds {}", function, to_string(*number),
           name_of(target), describe_range(target));
    }
    return one;
  }
  const auto& values = std::get<Array>(x);
  if (values.size() != 0 && kind_of(values.dtype()) > kind_of(target)) {
    fail("{}: x has dtype {}, whose values y's {} cannot hold; convert one of them with astype()",
         function, name_of(values.dtype()), name_of(target));
  }
  return values;
}

Array broadcast(std::string_view function, const Array& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  Strides strides(shape.size());
  for (std::size_t back = 1; back <= x.ndim(); ++back) {
    const std::int64_t length = x.shape()[x.ndim() - back];
    if (length == 1) continue;
    if (back > shape.size() || length != shape[shape.size() - back]) {
      fail("{}: x has shape {}, which does not broadcast to {}, the shape of y[refs]", function,
           shape_text(x.shape()), shape_text(shape));
    }
    strides[shape.size() - back] = x.strides()[x.ndim() - back];
  }
  return view_in(x, 0, shape, std::move(strides), x.dtype());
}

/// Kernels take complex numbers as pairs, and truth values as bytes.
Array as_real(const Array& array) {
  if (array.dtype() == Dtype::complex64) return reinterpreted(array, Dtype::float32);
  return array.dtype() == Dtype::bool_ ? reinterpreted(array, Dtype::uint8) : array;
}

Array scatter(std::string_view function, Operation operation, const Array& y, const Refs& refs,
              const ScatterValues& given_x, const ScatterOptions& options) {
  const Shape shape = indexed_shape(function, y, refs);
  check_target(function, operation, y);
  Array x = values_for(function, given_x, y.dtype());
  constexpr std::array<std::string_view, 3> names{"y", "refs", "x"};
  const Site site(function, options.device, options.poll, std::array{y, array_of(refs), x}, names);

  Array target = as_real(y.to(site.device));
  GivenIndices indices(site, refs, y.shape()[0], &target);
  x = x.to(site.device);
  if (y.dtype() == Dtype::complex64 && x.dtype() != y.dtype()) x = x.astype(y.dtype());
  if (may_overlap(x, target)) x = x.copy();
  x = broadcast(function, x, shape);
  if (x.size() == 0 || y.size() == 0) {
    indices.check();
    return y;
  }

  if (y.dtype() == Dtype::bool_ && operation == Operation::add) operation = Operation::max;
  if (!Matrix::view_of(target, 1)) target = target.copy();
  update(
      site, operation, options.deterministic, Matrix::view_or_copy_of(target, 1), indices,
      Matrix::view_or_copy_of(x.dtype() == Dtype::bool_ ? x : as_real(x), array_of(refs).ndim()));
  if (target.data() != y.data() || target.device() != y.device()) copy_elements(target, as_real(y));
  return y;
}

}  // namespace

Array scatter_add(const Array& y, const Refs& refs, const ScatterValues& x,
                  const ScatterOptions& options) {
  return scatter("scatter_add", Operation::add, y, refs, x, options);
}

Array scatter_min(const Array& y, const Refs& refs, const ScatterValues& x,
                  const ScatterOptions& options) {
  return scatter("scatter_min", Operation::min, y, refs, x, options);
}

Array scatter_max(const Array& y, const Refs& refs, const ScatterValues& x,
                  const ScatterOptions& options) {
  return scatter("scatter_max", Operation::max, y, refs, x, options);
}

}  // namespace crosswarp
