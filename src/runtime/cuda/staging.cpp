#include "runtime/cuda/staging.hpp"

#include <algorithm>
#include <cstring>

namespace crosswarp::cuda {
namespace {

/// Ranges up to this size share an allocation and a copy.
constexpr std::size_t max_packed_bytes = 256;

}  // namespace

std::vector<Staging::Range> Staging::ranges_of(std::span<Piece> pieces) {
  std::ranges::sort(pieces, std::less(), &Piece::start);
  std::vector<Range> ranges;
  for (std::size_t first = 0, next = 0; first < pieces.size(); first = next) {
    Address end = address_of(pieces[first].end());
    for (++next; next < pieces.size() && address_of(pieces[next].start()) < end; ++next) {
      end = std::max(end, address_of(pieces[next].end()));
    }
    const Address start = address_of(pieces[first].start());
    // A lone array gets the best alignment, as kernels cast to vectors. Others keep the host's.
    const Address phase = next - first == 1 ? -pieces[first].binding->extent.before : start;
    ranges.push_back(
        {pieces.subspan(first, next - first), end - start, phase % CardMemory::alignment});
  }
  return ranges;
}

void* Staging::allocate(std::size_t bytes) {
  return blocks_.emplace_back(memory_.allocate(bytes)).get();
}

void Staging::move(const Range& range, Address to) {
  const std::byte* start = range.start();
  for (const Piece& piece : range.pieces) {
    const Address place = to + (piece.start() - start);
    const std::size_t bytes = piece.end() - piece.start();
    if (piece.parameter->written && bytes != 0) {
      written_.push_back({piece.start(), as_pointer(place), bytes});
    }
    piece.binding->data = as_pointer(place + piece.binding->extent.before);
    piece.binding->on_device = true;
  }
}

void Staging::add(const Signature& signature, const ptx::Image& image,
                  std::span<Binding> bindings) {
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const bool needs_address = image.slots[i].passing != ptx::Passing::bytes && bindings[i].data;
    if (needs_address && !bindings[i].on_device) {
      pieces.push_back({&bindings[i], &signature.parameters[i]});
    }
  }
  if (pieces.empty()) return;

  std::vector<std::byte> packed;
  std::vector<std::pair<Range, std::size_t>> packed_ranges;
  for (const Range& range : ranges_of(pieces)) {
    if (range.bytes <= max_packed_bytes) {
      const std::size_t offset = round_up(packed.size(), CardMemory::alignment) + range.lead;
      packed.resize(offset + std::max<std::size_t>(range.bytes, 1));
      std::memcpy(&packed[offset], range.start(), range.bytes);
      packed_ranges.emplace_back(range, offset);
      continue;
    }
    const Address place = address_of(allocate(range.lead + range.bytes)) + range.lead;
    if (!range.pieces.front().binding->is_blank)
      memory_.upload(range.start(), as_pointer(place), range.bytes);
    move(range, place);
  }
  if (packed.empty()) return;
  void* block = allocate(packed.size());
  memory_.upload(packed.data(), block, packed.size());
  for (const auto& [range, offset] : packed_ranges) move(range, address_of(block) + offset);
}

void Staging::copy_back() const {
  for (const Written& written : written_)
    memory_.download(written.card, written.host, written.bytes);
}

}  // namespace crosswarp::cuda
