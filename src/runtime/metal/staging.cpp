#include "runtime/metal/staging.hpp"

#include <algorithm>
#include <cstring>

namespace crosswarp::apple {
namespace {

constexpr std::size_t max_inline_bytes = 4096;

/// Below this, a copy is taken to cost less than having the system map pages for the GPU.
constexpr std::size_t min_borrowed_bytes = 64 << 10;

/// Kernels cast their arrays to vectors.
constexpr std::size_t vector_alignment = 16;

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

Staging::Staging(SharedMemory& memory, const Signature& signature, std::span<const Slot> slots,
                 std::span<const Binding> bindings, bool needs_addresses)
    : memory_(memory),
      parameters_(signature.parameters),
      slots_(slots),
      bindings_(bindings),
      needs_addresses_(needs_addresses),
      places_(bindings.size()) {
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const Binding& binding = bindings[i];
    if (parameters_[i].kind == ParameterKind::group_memory) places_[i].size = binding.extent.after;
    if (!binding.data || (binding.on_device && place_on_device(i))) continue;
    auto* data = static_cast<std::byte*>(binding.data);
    pieces.push_back({i, data - binding.extent.before, data + binding.extent.after});
  }
  std::ranges::sort(pieces, std::less(), &Piece::start);
  for (std::size_t first = 0, next = 0; first < pieces.size(); first = next) {
    std::byte* end = pieces[first].end;
    for (++next; next < pieces.size() && std::less()(pieces[next].start, end); ++next) {
      end = std::max(end, pieces[next].end);
    }
    place_overlapping(std::span(pieces).subspan(first, next - first), {pieces[first].start, end});
  }
}

bool Staging::suits(std::size_t parameter, std::uint64_t offset) const {
  return !slots_[parameter].is_constant || offset % constant_alignment == 0;
}

/// Memory that it leaves is treated as the host's, which it also is.
bool Staging::place_on_device(std::size_t parameter) {
  void* data = bindings_[parameter].data;
  std::shared_ptr<Buffer> buffer = memory_.find(data);
  if (!buffer) return false;
  const std::uint64_t offset = static_cast<std::byte*>(data) - buffer->data;
  if (!suits(parameter, offset)) {
    memory_.wait();
    return false;
  }
  places_[parameter] = {buffer.get(), offset};
  buffers_.push_back(std::move(buffer));
  return true;
}

void Staging::place_overlapping(std::span<const Piece> pieces, std::span<std::byte> range) {
  const auto is_written = [&](const Piece& piece) { return parameters_[piece.parameter].written; };
  const auto can_be_bound = [&](const Piece& piece) {
    return suits(piece.parameter, address_of(bindings_[piece.parameter].data));
  };
  if (pieces.size() == 1 && place_inline(pieces.front())) return;
  if (pieces.size() > 1 && !std::ranges::all_of(pieces, can_be_bound)) {
    // `constant` memory does not change during a launch, so a copy of its own will do.
    std::vector<Piece> others;
    for (const Piece& piece : pieces) {
      can_be_bound(piece) || is_written(piece)
          ? others.push_back(piece)
          : place_in_copy({&piece, 1}, {piece.start, piece.end});
    }
    if (!others.empty()) place_in_copy(others, range);
  } else if (!place_in_host_pages(pieces, range)) {
    place_in_copy(pieces, range);
  }
}

bool Staging::place_inline(const Piece& piece) {
  const Binding& binding = bindings_[piece.parameter];
  const Parameter& parameter = parameters_[piece.parameter];
  if (needs_addresses_ || !slots_[piece.parameter].is_const || parameter.written ||
      binding.extent.before != 0 || binding.extent.after > max_inline_bytes ||
      binding.extent.after < parameter.element_bytes) {
    return false;
  }
  places_[piece.parameter] = {.bytes = binding.data, .size = binding.extent.after};
  return true;
}

bool Staging::place_in_host_pages(std::span<const Piece> pieces, std::span<std::byte> range) {
  const void* first = bindings_[pieces.front().parameter].data;
  const bool is_aligned = pieces.size() > 1 || address_of(first) % vector_alignment == 0;
  // A child may be given a pointer to the end, which must still be within the buffer.
  const bool has_end = !needs_addresses_ || address_of(range.data() + range.size()) % page_bytes();
  if (range.size() < min_borrowed_bytes || !is_aligned || !has_end) return false;
  std::shared_ptr<Buffer> buffer = memory_.borrow(range);
  if (!buffer) return false;
  const std::uintptr_t first_page = address_of(range.data()) / page_bytes() * page_bytes();
  for (const Piece& piece : pieces) {
    places_[piece.parameter] = {buffer.get(),
                                address_of(bindings_[piece.parameter].data) - first_page};
  }
  buffers_.push_back(std::move(buffer));
  borrows_ = true;
  return true;
}

void Staging::place_in_copy(std::span<const Piece> pieces, std::span<std::byte> range) {
  constexpr std::size_t alignment = 256;
  const Binding& first = bindings_[pieces.front().parameter];
  // A lone array gets the best alignment. Others keep the host's.
  const std::size_t lead = (pieces.size() == 1 ? range.data() - static_cast<std::byte*>(first.data)
                                               : address_of(range.data())) %
                           alignment;
  std::uint64_t largest_element = 0;  // Metal wants room for one, even in an empty array.
  for (const Piece& piece : pieces) {
    largest_element = std::max(largest_element, parameters_[piece.parameter].element_bytes);
  }
  Buffer& buffer = *buffers_.emplace_back(memory_.take(lead + range.size() + largest_element));
  std::byte* copy = buffer.data + lead;
  if (pieces.size() > 1 || !first.is_blank) std::memcpy(copy, range.data(), range.size());
  for (const Piece& piece : pieces) {
    const std::size_t start = piece.start - range.data();
    places_[piece.parameter] = {&buffer, lead + start + bindings_[piece.parameter].extent.before};
    if (parameters_[piece.parameter].written && piece.start != piece.end) {
      written_.push_back(
          {piece.start, copy + start, static_cast<std::size_t>(piece.end - piece.start)});
    }
  }
}

void Staging::copy_back() const {
  for (const Written& written : written_) std::memcpy(written.host, written.copy, written.bytes);
}

}  // namespace crosswarp::apple
