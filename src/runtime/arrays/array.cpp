#include "crosswarp/array.hpp"

#include <algorithm>
#include <utility>

#include "runtime/arithmetic.hpp"
#include "runtime/arrays/allocation.hpp"
#include "runtime/arrays/convert.hpp"
#include "runtime/arrays/device_memory.hpp"
#include "runtime/arrays/transfer.hpp"
#include "runtime/device.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

// Far beyond any machine, and low enough that sums of byte offsets cannot overflow.
constexpr std::uint64_t max_bytes = 1ULL << 61;

std::int64_t checked_size(const Shape& shape, Dtype dtype) {
  // Empty axes count as 1 here, so that the strides fit too.
  std::uint64_t bytes = size_of(dtype);
  std::uint64_t size = 1;
  for (const std::int64_t length : shape) {
    if (length < 0) fail("the shape ({}) has a negative length", fmt::join(shape, ", "));
    bytes = saturating_product(bytes, std::max<std::int64_t>(length, 1));
    size *= length;
  }
  if (bytes > max_bytes) {
    fail("an array of {} with shape ({}) is too large: the limit is 2^61 bytes", name_of(dtype),
         fmt::join(shape, ", "));
  }
  return static_cast<std::int64_t>(size);
}

Strides row_major_strides(const Shape& shape) {
  Strides strides(shape.size());
  std::int64_t step = 1;
  for (std::size_t i = shape.size(); i-- > 0;) {
    strides[i] = step;
    step *= std::max<std::int64_t>(shape[i], 1);
  }
  return strides;
}

void check_strides(const Shape& shape, const Strides& strides, Dtype dtype) {
  if (strides.size() != shape.size()) {
    fail("the shape ({}) needs {} strides, but got ({})", fmt::join(shape, ", "), shape.size(),
         fmt::join(strides, ", "));
  }
  std::uint64_t room = max_bytes / size_of(dtype);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] <= 1) continue;
    const auto stride = static_cast<std::uint64_t>(strides[i]);
    const std::uint64_t reach = saturating_product(shape[i] - 1, strides[i] < 0 ? -stride : stride);
    if (reach > room) {
      fail("the shape ({}) with strides ({}) spans more than 2^61 bytes", fmt::join(shape, ", "),
           fmt::join(strides, ", "));
    }
    room -= reach;
  }
}

bool is_row_major(const Shape& shape, const Strides& strides) {
  std::int64_t step = 1;
  for (std::size_t i = shape.size(); i-- > 0;) {
    if (shape[i] != 1 && strides[i] != step) return false;
    step *= shape[i];
  }
  return true;
}

}  // namespace

struct Array::State {
  State(Shape lengths, Dtype element)
      : shape(std::move(lengths)),
        dtype(element),
        size(checked_size(shape, dtype)),
        nbytes(size * size_of(dtype)) {}

  /// Returns the device's own memory: none for the host.
  DeviceMemory* place_on(std::string_view name) {
    if (name.empty() || name == device) return nullptr;
    const Device& found = find_device(name);
    device = found.name();
    return found.memory();
  }

  static Array allocate(Shape shape, Dtype dtype, std::string_view device,
                        Allocation::Contents contents) {
    auto state = std::make_shared<State>(std::move(shape), dtype);
    state->strides = row_major_strides(state->shape);
    DeviceMemory* memory = state->place_on(device);
    if (!memory) {
      state->allocation = Allocation(state->nbytes, contents);
      state->data = state->allocation.data();
      return Array(std::move(state));
    }
    std::shared_ptr<void> block = memory->allocate(state->nbytes);
    state->data = block.get();
    state->owner = std::move(block);
    Array array(std::move(state));
    if (contents == Allocation::Contents::zeros) fill_elements(array, 0);
    return array;
  }

  Shape shape;
  Dtype dtype;
  std::int64_t size;
  std::size_t nbytes;
  Strides strides;
  void* data = nullptr;
  std::string_view device = "cpu";
  bool row_contiguous = true;
  bool read_only = false;
  Allocation allocation;
  std::shared_ptr<const void> owner;
};

Array::Array(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Array Array::empty(Shape shape, Dtype dtype, std::string_view device) {
  return State::allocate(std::move(shape), dtype, device, Allocation::Contents::any);
}

Array Array::zeros(Shape shape, Dtype dtype, std::string_view device) {
  return State::allocate(std::move(shape), dtype, device, Allocation::Contents::zeros);
}

Array Array::full(Shape shape, Scalar value, Dtype dtype, std::string_view device) {
  std::uint64_t bits = 0;
  fill_elements(&bits, dtype, 1, value);
  if (bits == 0) return zeros(std::move(shape), dtype, device);
  Array array = empty(std::move(shape), dtype, device);
  fill_elements(array, value);
  return array;
}

Array Array::view(void* data, Shape shape, Dtype dtype, ViewOptions options) {
  auto state = std::make_shared<State>(std::move(shape), dtype);
  if (data == nullptr && state->size != 0) {
    fail("a view of {} elements needs memory, but got a null pointer", state->size);
  }
  if (options.strides.empty()) {
    state->strides = row_major_strides(state->shape);
  } else {
    check_strides(state->shape, options.strides, dtype);
    state->strides = std::move(options.strides);
    state->row_contiguous = state->size == 0 || is_row_major(state->shape, state->strides);
  }
  state->data = data;
  state->read_only = options.read_only;
  if (DeviceMemory* memory = state->place_on(options.device)) {
    memory->check_view(Array(state));
  }
  state->owner = std::move(options.owner);
  return Array(std::move(state));
}

Dtype Array::dtype() const { return state_->dtype; }
const Shape& Array::shape() const { return state_->shape; }
const Strides& Array::strides() const { return state_->strides; }
std::size_t Array::ndim() const { return state_->shape.size(); }
std::int64_t Array::size() const { return state_->size; }
std::size_t Array::nbytes() const { return state_->nbytes; }
bool Array::is_row_contiguous() const { return state_->row_contiguous; }
bool Array::is_read_only() const { return state_->read_only; }
std::string_view Array::device() const { return state_->device; }
void* Array::data() const { return state_->data; }

Array Array::to(std::string_view device) const {
  const std::string_view target = find_device(device.empty() ? "cpu" : device).name();
  if (target == this->device()) return *this;
  Array result = empty(shape(), dtype(), target);
  copy_elements(*this, result);
  return result;
}

Array Array::copy() const {
  Array result = empty(shape(), dtype(), device());
  copy_elements(*this, result);
  return result;
}

Array Array::astype(Dtype dtype) const {
  if (dtype == this->dtype()) return copy();
  if (!is_on_host(*this)) return to("cpu").astype(dtype).to(device());
  const Array source = is_row_contiguous() ? *this : copy();
  Array result = empty(shape(), dtype);
  convert_elements(source.data(), source.dtype(), result.data(), dtype, size());
  return result;
}

Array Array::reshape(Shape shape) const {
  auto state = std::make_shared<State>(std::move(shape), dtype());
  if (state->size != size()) {
    fail("an array of shape ({}) has {} elements, but the shape ({}) has {}",
         fmt::join(this->shape(), ", "), size(), fmt::join(state->shape, ", "), state->size);
  }
  const Array source = is_row_contiguous() ? *this : copy();
  state->strides = row_major_strides(state->shape);
  state->data = source.data();
  state->device = device();
  state->read_only = source.is_read_only();
  // Holding the memory's own owner keeps repeated reshapes from forming a chain.
  state->owner = source.state_->owner.use_count() > 0 ? source.state_->owner : source.state_;
  return Array(std::move(state));
}

void* Array::checked_data(Dtype dtype, bool for_writing) const {
  if (!is_on_host(*this)) {
    fail("the array is on {}, where the host cannot reach its elements; use to(\"cpu\")", device());
  }
  if (dtype != this->dtype()) {
    fail("the array holds {}, but its elements were asked for as {}; convert it with astype()",
         name_of(this->dtype()), name_of(dtype));
  }
  if (!is_row_contiguous()) {
    fail("the array has strides ({}), so its elements are not one span; use copy()",
         fmt::join(strides(), ", "));
  }
  const std::size_t alignment = dtype == Dtype::complex64 ? alignof(float) : size_of(dtype);
  if (reinterpret_cast<std::uintptr_t>(data()) % alignment != 0) {
    fail("the array is not aligned to {} bytes; use copy()", alignment);
  }
  if (for_writing && is_read_only()) fail("the array is read-only; ask for const elements");
  return data();
}

}  // namespace crosswarp
