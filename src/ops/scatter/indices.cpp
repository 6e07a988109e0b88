#include "ops/scatter/indices.hpp"

#include <algorithm>

#include "ops/formula/promotion.hpp"
#include "ops/fusion/shapes.hpp"
#include "ops/fusion/walk.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::ops::scatter {
namespace {

enum class Flag : std::uint8_t { out_of_range, descends };

bool is_set(const Array& flags, Flag flag) {
  return flags.to("cpu").elements<const std::uint32_t>()[static_cast<int>(flag)] != 0;
}

Matrix list_of(const Site& site, const Array& refs, const Array* written) {
  if (refs.size() == 0) return Matrix::empty(0, 1, Dtype::uint32, site.device);
  if (kind_of(refs.dtype()) != Kind::integer) {
    fail("{}: refs must hold integers, but has dtype {}; {}", site.function, name_of(refs.dtype()),
         refs.dtype() == Dtype::bool_ ? "for a mask, pass the positions where it is true"
                                      : "convert it with astype()");
  }
  const Array here = refs.to(site.device);
  return Matrix::view_or_copy_of(written && may_overlap(here, *written) ? here.copy() : here,
                                 refs.ndim());
}

const ScatterPlan::State* plan_in(const Refs& refs) {
  const auto* plan = std::get_if<ScatterPlan>(&refs);
  return plan ? &plan->state() : nullptr;
}

/// "refs[2, 0]"
std::string element_name(const Shape& shape, std::int64_t flat) {
  Shape position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) {
    position[axis] = flat % shape[axis];
  }
  return shape.empty() ? "refs" : fmt::format("refs[{}]", fmt::join(position, ", "));
}

}  // namespace

const Array& array_of(const Refs& refs) {
  const ScatterPlan::State* plan = plan_in(refs);
  return plan ? plan->refs : std::get<Array>(refs);
}

Shape indexed_shape(std::string_view function, const Array& y, const Refs& refs) {
  if (y.ndim() == 0) fail("{}: y must have an axis to index, but its shape is ()", function);
  if (const ScatterPlan::State* plan = plan_in(refs); plan && plan->bins != y.shape()[0]) {
    fail("{}: the plan is for {} bins, but y has shape {}; make a plan for its length", function,
         plan->bins, shape_text(y.shape()));
  }
  Shape shape = array_of(refs).shape();
  shape.insert(shape.end(), y.shape().begin() + 1, y.shape().end());
  return shape;
}

GivenIndices::GivenIndices(const Site& site, const Refs& refs, std::int64_t bins,
                           const Array* written)
    : site_(site),
      shape_(array_of(refs).shape()),
      plan_(plan_in(refs)),
      all_{list_of(site, array_of(refs), written), bins},
      is_checked_(plan_ != nullptr),
      is_ascending_(plan_ && plan_->is_ascending) {}

const SortedIndices* GivenIndices::sorted() const {
  return plan_ && plan_->sorted ? &*plan_->sorted : nullptr;
}

void GivenIndices::run_check(const Indices& part, const Array& flags,
                             const Matrix* positions) const {
  Call call(site_, "scatter_check.metal");
  call.refs(part).with("KEEPS_POSITIONS", positions != nullptr);
  if (!positions) return call.run_on_cells({part.list.memory, flags});
  call.y(*positions).run_on_cells({part.list.memory, flags, positions->memory});
}

void GivenIndices::check(const Matrix* positions) {
  if (is_checked_) return;
  const Array flags = new_flags();
  for (std::int64_t first = 0; first < all_.count(); first += max_count) {
    const auto kept = positions ? std::optional(positions->part(first, max_count)) : std::nullopt;
    run_check(all_.part(first, max_count), flags, kept ? &*kept : nullptr);
  }
  const Array found = flags.to("cpu");
  throw_if_out_of_range(found);
  is_ascending_ = all_.count() <= max_count && !is_set(found, Flag::descends);
  is_checked_ = true;
}

bool GivenIndices::is_ascending() {
  if (!is_checked_) {
    const Array flags = new_flags();
    run_check(all_.part(0, group_threads), flags, nullptr);
    if (is_set(flags, Flag::descends)) return false;
    check();
  }
  return is_ascending_;
}

Array GivenIndices::new_flags() const { return Array::zeros({2}, Dtype::uint32, site_.device); }

void GivenIndices::throw_if_out_of_range(const Array& flags) const {
  if (!is_checked_ && is_set(flags, Flag::out_of_range)) throw_for_first_bad_index();
}

void GivenIndices::throw_for_first_bad_index() const {
  constexpr std::int64_t searched_at_once = 1 << 20;
  const Dtype dtype = all_.list.dtype();
  const std::int64_t bins = all_.bins;
  const std::int64_t lowest = dtype == Dtype::uint64 ? 0 : -bins;
  for (std::int64_t first = 0; first < all_.count(); first += searched_at_once) {
    const Matrix part = all_.list.part(first, searched_at_once);
    const auto start = part.steps.origin * static_cast<std::int64_t>(size_of(dtype));
    const Array copy = view_in(part.memory, start, {part.rows}, {part.steps.row}, dtype)
                           .to("cpu")
                           .astype(Dtype::int64);
    const auto indices = copy.elements<const std::int64_t>();
    const auto bad = std::ranges::find_if(
        indices, [&](std::int64_t index) { return index < lowest || index >= bins; });
    if (bad == indices.end()) continue;
    fail("{}: {} is {}, but {}", site_.function,
         element_name(shape_, first + (bad - indices.begin())),
         dtype == Dtype::uint64 ? std::to_string(static_cast<std::uint64_t>(*bad))
                                : std::to_string(*bad),
         bins == 0
             ? "there are no bins"
             : fmt::format("with {} bins an index must be from {} to {}", bins, -bins, bins - 1));
  }
  fail("{}: refs had an index out of range, and was changed during the call", site_.function);
}

}  // namespace crosswarp::ops::scatter
