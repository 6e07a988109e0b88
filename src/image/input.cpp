#include "image/input.hpp"

#include <cstring>

#include "runtime/fail.hpp"

namespace crosswarp::image {
namespace {

// Sums of a position and an offset then fit an int.
constexpr std::int64_t max_side = 1 << 30;

void decode_strips(RowSource& source, const Layout& layout, const Strips& strips,
                   StripQueue& queue) {
  const std::size_t row_bytes = layout.row_bytes();
  std::optional<Array> previous;
  int decoded = 0;
  for (int top = 0; top < layout.height; top += strips.rows) {
    const int start = strips.halo_start(top);
    const int end = strips.halo_end(top);
    const Array window = Array::empty(layout.shape_of(end - start), layout.dtype);
    auto* rows = static_cast<std::byte*>(window.data());
    const std::size_t shared_bytes = (decoded - start) * row_bytes;
    if (previous) {
      const auto* previous_end = static_cast<std::byte*>(previous->data()) + previous->nbytes();
      std::memcpy(rows, previous_end - shared_bytes, shared_bytes);
    }
    previous = window;
    source.read(rows + shared_bytes, end - decoded);
    decoded = end;
    queue.push(window);
  }
}

}  // namespace

Layout layout_of(const Array& array, std::string_view role) {
  const Shape& shape = array.shape();
  const std::int64_t channels = shape.size() == 3 ? shape[2] : 1;
  if (shape.size() < 2 || shape.size() > 3 || channels < 1 || channels > 4 ||
      std::max(shape[0], shape[1]) > max_side) {
    fail(
        "image: the {} must have the shape (height, width) or (height, width, 1 to 4 channels), "
        "with sides of at most {}, but has ({})",
        role, max_side, fmt::join(shape, ", "));
  }
  Dtype dtype = array.dtype();
  if (dtype == Dtype::float64 || dtype == Dtype::bfloat16) dtype = Dtype::float32;
  if (dtype != Dtype::uint8 && dtype != Dtype::uint16 && dtype != Dtype::float16 &&
      dtype != Dtype::float32) {
    fail("image: the {} must hold uint8, uint16 or floats, but holds {}; convert it", role,
         name_of(dtype));
  }
  return {static_cast<int>(shape[1]), static_cast<int>(shape[0]), static_cast<int>(channels),
          dtype};
}

Array rows_of(const Array& array, int first, int count) {
  Shape shape = array.shape();
  if (count == shape[0]) return array;
  const std::size_t row_bytes = array.nbytes() / shape[0];
  shape[0] = count;
  return Array::view(static_cast<std::byte*>(array.data()) + first * row_bytes, std::move(shape),
                     array.dtype(),
                     {.read_only = array.is_read_only(), .device = std::string(array.device())});
}

Input::Input(const Image& image, const Options& options) {
  if (const auto* array = std::get_if<Array>(&image)) {
    layout_ = layout_of(*array, "input");
    const bool is_usable = array->is_row_contiguous() && array->dtype() == layout_.dtype;
    array_ = is_usable ? *array : array->astype(layout_.dtype);
  } else {
    file_ = std::make_shared<InputFile>(std::get<std::filesystem::path>(image), options);
    layout_ = file_->layout();
  }
}

void Input::keep_apart_from(const Array& output) {
  if (!array_ || !output.is_row_contiguous()) return;
  const auto start = reinterpret_cast<std::uintptr_t>(array_->data());
  const auto output_start = reinterpret_cast<std::uintptr_t>(output.data());
  if (start < output_start + output.nbytes() && output_start < start + array_->nbytes()) {
    array_ = array_->copy();
  }
}

void Input::start(const Strips& strips, const std::filesystem::path& scratch_folder) {
  strips_ = strips;
  if (!file_) return;
  decoding_.emplace(
      [file = file_, strips, scratch_folder](StripQueue& queue, const StopFlag& stop) {
        decode_strips(*file->open_rows(scratch_folder, stop), file->layout(), strips, queue);
      });
}

Rows Input::read(int top, const Poll& poll) {
  const int first = strips_.halo_start(top);
  if (file_) return {decoding_->queue().pop(poll), first};
  return {rows_of(*array_, first, strips_.halo_end(top) - first), first};
}

}  // namespace crosswarp::image
