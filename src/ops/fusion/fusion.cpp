#include "ops/fusion/fusion.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "ops/formula/promotion.hpp"
#include "ops/fusion/shapes.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/arrays/convert.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/arrays/transfer.hpp"
#include "runtime/device.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::ops {
namespace {

/// Below this, 32-bit indices have room for a warp to step past the end.
constexpr std::uint64_t max_narrow_index = (1ULL << 31) - (1ULL << 24);
constexpr std::int64_t max_units_per_launch = 1 << 26;

Placement placement_of(const Call& call) {
  std::optional<Array> on_device = call.out;
  for (const Operand& operand : call.operands) {
    const auto* array = std::get_if<Array>(&operand.value);
    if (array && !is_on_host(*array)) on_device = *array;
  }
  const Placement placement(
      call.device, std::span<const Array>(on_device ? &*on_device : nullptr, on_device ? 1 : 0));
  for (const Operand& operand : call.operands) {
    const auto* array = std::get_if<Array>(&operand.value);
    if (array) placement.check(*array, "operation", call.operation, operand.name);
  }
  if (call.out) placement.check(*call.out, "operation", call.operation, "out");
  return placement;
}

bool is_aligned(const Array& array) {
  const std::size_t bytes =
      array.dtype() == Dtype::complex64 ? sizeof(float) : crosswarp::size_of(array.dtype());
  return (reinterpret_cast<std::uintptr_t>(array.data()) & (bytes - 1)) == 0;
}

bool same_places(const Array& a, const Array& b) {
  return a.data() == b.data() && a.nbytes() == b.nbytes() && a.shape() == b.shape() &&
         (a.strides() == b.strides() || (a.is_row_contiguous() && b.is_row_contiguous()));
}

void check_out(const Call& call, const Shape& shape, Dtype dtype) {
  const Array& out = *call.out;
  if (out.shape() != shape) {
    fail("{}: out has shape {}, but the result has shape {}", call.operation,
         shape_text(out.shape()), shape_text(shape));
  }
  if (out.is_read_only()) fail("{}: out is read-only", call.operation);
  if (!out.is_row_contiguous() && repeats_elements(out)) {
    fail("{}: out is a broadcast array, whose elements share memory; pass a copy", call.operation);
  }
  if (kind_of(dtype) > kind_of(out.dtype())) {
    fail(
        "{0}: the result is {1}, which out's {2} cannot hold; to convert it all the same, pass "
        "dtype={2}",
        call.operation, name_of(dtype), name_of(out.dtype()));
  }
}

/// As reader.h declares a `Layout` and then a `Window`.
void add_window(Words& words, const Array& array, const Window& window) {
  words.add(start_of(array));
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    words.add({array.shape()[axis], array.strides()[axis]});
  }
  words.add(window.origin);
  words.add(window.whole);
}

Step step_of(std::int64_t stride) {
  return stride == 0 ? Step::none : stride == 1 ? Step::one : Step::any;
}

}  // namespace

Fusion::Fusion(const Call& call, const Shape& shape, bool is_elementwise)
    : call_(call),
      shape_(shape),
      placement_(placement_of(call)),
      walk_(shape, call.formula.inputs.size() + 2) {
  variant_.is_on_gpu = placement_.device().memory() != nullptr;
  variant_.is_wide = checked_size(call.operation, whole_shape()) > max_narrow_index;
  if (call.part) {
    for (const auto& [name, window] : call.part->arrays) {
      variant_.is_wide |= checked_size(call.operation, window.whole) > max_narrow_index;
    }
  }
  const std::vector<Input>& inputs = call.formula.inputs;
  arguments_.reserve(inputs.size() + 4);
  std::size_t axis = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].role == Role::index) {
      Strides strides(shape.size());
      strides[axis] = 1;
      walk_.add_track(strides, call.part ? call.part->result.origin[axis] : 0);
      ++axis;
    } else if (i >= call.operands.size()) {
      add_array(inputs[i], *call.out, is_elementwise);
    } else if (const auto* array = std::get_if<Array>(&call.operands[i].value)) {
      add_array(inputs[i], *array, is_elementwise);
    } else if (const auto& number = std::get<Scalar>(call.operands[i].value);
               inputs[i].must_fit && !fits(number, *inputs[i].must_fit)) {
      fail("{}: '{}' is {}, which the result's {} cannot hold; pass a wider dtype", call.operation,
           call.operands[i].name, to_string(number), name_of(*inputs[i].must_fit));
    }
  }
}

void Fusion::add_array(const Input& input, const Array& given, bool is_elementwise) {
  const bool is_reader = input.role == Role::reader;
  const bool is_overwritten = call_.out && may_overlap(given, *call_.out) &&
                              (is_reader || !is_elementwise || !same_places(given, *call_.out));
  const Array array = is_overwritten || !is_aligned(given) ? given.copy() : given;
  const std::size_t rank = is_reader ? array.ndim() : 0;
  const bool has_unit_step = rank > 0 && (array.strides().back() == 1 || array.shape().back() == 1);
  variant_.arrays.push_back({array.dtype(), static_cast<std::uint8_t>(rank), has_unit_step});
  if (is_reader) {
    readers_.push_back(array);
    variant_.is_wide |= static_cast<std::uint64_t>(array.size()) > max_narrow_index;
  } else {
    walk_.add_array(array);
  }
  note_span(array);
}

void Fusion::note_span(const Array& array) {
  const Array& memory = std::get<Array>(arguments_.emplace_back(spanned_memory(array)).value);
  variant_.is_wide |= static_cast<std::uint64_t>(memory.size()) > max_narrow_index;
}

std::string_view Fusion::device() const { return placement_.device().name(); }

const Array& Fusion::target(const Shape& shape, Dtype dtype) {
  if (call_.out) check_out(call_, shape, dtype);
  variant_.out = call_.out ? call_.out->dtype() : dtype;
  target_ = call_.out && is_aligned(*call_.out)
                ? *call_.out
                : Array::empty(shape, variant_.out, placement_.home());
  note_span(*target_);
  return *target_;
}

Array Fusion::result() const {
  if (!call_.out) return *target_;
  if (!is_aligned(*call_.out)) copy_elements(*target_, *call_.out);
  return *call_.out;
}

void Fusion::choose_kernel(const KernelShape& shape, const Axis& lanes) {
  variant_.shape = shape;
  variant_.steps.resize(lanes.strides.size());
  std::ranges::transform(lanes.strides, variant_.steps.begin(), step_of);
  kernel_ = kernel_for(call_.formula, variant_);
}

Words Fusion::start_plan(std::int64_t units) const {
  Words plan(variant_.is_wide);
  plan.add({0, units});
  plan.add(walk_.starts);
  return plan;
}

/// As kernel_source.cpp declares `Values`.
Words Fusion::values() const {
  Words words(variant_.is_wide);
  const std::vector<Input>& inputs = call_.formula.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].role == Role::number)
      words.add(std::get<Scalar>(call_.operands[i].value), inputs[i].dtype);
  }
  if (!readers_.empty()) {
    Interior interior(whole_shape());
    auto array = readers_.begin();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Input& input = inputs[i];
      if (input.role != Role::reader) continue;
      if (input.is_window) {
        add_window(words, *array++, call_.part->arrays.at(call_.operands[i].name));
        continue;
      }
      words.add(start_of(*array));
      for (std::size_t axis = 0; axis < array->ndim(); ++axis)
        words.add({array->shape()[axis], array->strides()[axis]});
      if (input.stencil) interior.keep_inside(*input.stencil, array->shape(), call_.operands);
      ++array;
    }
    for (std::size_t axis = 0; axis < shape_.size(); ++axis)
      words.add({interior.low[axis], interior.high[axis]});
  }
  words.add({0, 0});  // For an empty struct, or the padding at the end.
  return words;
}

void Fusion::run(Words& plan, std::int64_t units, const std::optional<Array>& scratch) {
  const Words numbers = values();
  const std::size_t array_count = arguments_.size();
  if (scratch) arguments_.emplace_back(*scratch);
  arguments_.emplace_back(numbers.bytes());
  arguments_.emplace_back(plan.bytes());
  const std::int64_t warps = variant_.shape.warps;
  LaunchOptions options{
      .group_size = warps * warp_size, .device = std::string(device()), .poll = call_.poll};
  for (std::int64_t first = 0; first < units; first += max_units_per_launch) {
    plan.set_first(first);
    options.groups = ceil_div(std::min(units - first, max_units_per_launch), warps);
    (*kernel_)(arguments_, options);
  }
  arguments_.erase(arguments_.begin() + static_cast<std::ptrdiff_t>(array_count), arguments_.end());
}

}  // namespace crosswarp::ops
