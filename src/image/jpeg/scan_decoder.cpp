#include "image/jpeg/scan_decoder.hpp"

#include <algorithm>
#include <bit>

namespace crosswarp::image::jpeg {
namespace {

// The bits from `first` to `last`, where `first` is at most 63.
std::uint64_t band(int first, int last) { return ~0ULL << first & ~0ULL >> (63 - last); }

}  // namespace

UnitRow::UnitRow(const Progression& image) : image_(image) {
  blocks_.reserve(image.components.size());
  for (const Component& component : image.components) {
    blocks_.emplace_back(image.unit_columns * component.across * component.down);
  }
}

void ScanDecoder::fill() {
  while (buffered_ <= 56 && marker_ == 0) {
    const std::uint64_t byte = bytes_.next();
    if (byte == 0xff) {
      while ((marker_ = bytes_.next()) == 0xff) continue;
      if (marker_ != 0) return;
    }
    buffer_ |= byte << (56 - buffered_);
    buffered_ += 8;
  }
}

inline int ScanDecoder::bits(int count) {
  if (buffered_ < count) {
    fill();
    if (buffered_ < count) bytes_.report("a scan ends too soon");
  }
  const auto value = static_cast<int>(buffer_ >> 1 >> (63 - count));
  buffer_ <<= count;
  buffered_ -= count;
  return value;
}

inline int ScanDecoder::signed_bits(int count) {
  const int value = bits(count);
  return 2 * value < 1 << count ? value - (1 << count) + 1 : value;
}

inline int ScanDecoder::symbol(const HuffmanTable& table) {
  if (buffered_ < 16) fill();
  HuffmanTable::Code code = table.quick[buffer_ >> (64 - HuffmanTable::quick_bits)];
  if (code.length == 0) code = table.search(buffer_ >> 48);
  if (code.length == 0) bytes_.report("bad Huffman code");
  bits(code.length);
  return code.symbol;
}

void ScanDecoder::decode(UnitRow& blocks, int unit_row) {
  if (scan_.parts.size() > 1) {
    for (int unit = 0; unit < image_.unit_columns; ++unit) {
      start_unit();
      for (std::size_t part = 0; part < scan_.parts.size(); ++part) {
        blocks.for_each_in_unit(scan_.parts[part].component, unit,
                                [&](Block& block) { decode_block(block, part); });
      }
    }
    return;
  }
  // In a scan of one component, each block is a unit, and there are none beyond the image.
  const std::size_t index = scan_.parts[0].component;
  const Component& component = image_.components[index];
  const int rows = std::min(component.down, component.rows - unit_row * component.down);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < component.columns; ++column) {
      start_unit();
      decode_block(blocks.at(index, column, row), 0);
    }
  }
}

void ScanDecoder::finish() {
  fill();
  if (buffered_ >= 8) bytes_.report("a scan has more data than blocks");
}

void ScanDecoder::start_unit() {
  const int interval = scan_.restart_interval;
  const int unit = units_++;
  if (interval == 0 || unit == 0 || unit % interval != 0) return;
  finish();
  if (marker_ != 0xd0 + (unit / interval - 1) % 8) {
    bytes_.report("a restart marker is out of place");
  }
  buffer_ = buffered_ = marker_ = empty_blocks_ = 0;
  previous_dc_ = {};
}

void ScanDecoder::decode_block(Block& block, std::size_t part) {
  const HuffmanTable* table = scan_.parts[part].table.get();
  if (scan_.first > 0)
    return scan_.refines ? refine_band(block, *table) : decode_band(block, *table);
  if (scan_.refines) {
    block.coefficients[0] |= bits(1) << scan_.shift;
    return;
  }
  const int size = symbol(*table);
  if (size > 15) bytes_.report("bad Huffman code");
  previous_dc_[part] += signed_bits(size);
  block.coefficients[0] = previous_dc_[part] << scan_.shift;
}

// A symbol is a run of zeros and the size of what follows. With no size, a run under 15 starts a
// count of blocks that have nothing more.
void ScanDecoder::decode_band(Block& block, const HuffmanTable& table) {
  for (int index = scan_.first; empty_blocks_ == 0 && index <= scan_.last; ++index) {
    const int code = symbol(table), run = code >> 4, size = code & 15;
    index += run;
    if (size == 0) {
      if (run < 15) empty_blocks_ = (1 << run) + bits(run);
      continue;
    }
    if (index > scan_.last) bytes_.report("a coefficient is out of place");
    block.coefficients[index] = signed_bits(size) << scan_.shift;
    block.nonzero |= 1ULL << index;
  }
  if (empty_blocks_ > 0) --empty_blocks_;
}

// As above, but a run counts only coefficients that are still zero. Each other one that it passes
// gets a bit.
void ScanDecoder::refine_band(Block& block, const HuffmanTable& table) {
  std::uint64_t ahead = band(scan_.first, scan_.last);
  while (empty_blocks_ == 0 && ahead != 0) {
    const int code = symbol(table), run = code >> 4, size = code & 15;
    if (size == 0 && run < 15) {
      empty_blocks_ = (1 << run) + bits(run);
      break;
    }
    const int value = size == 0 ? 0 : (2 * bits(1) - 1) << scan_.shift;
    std::uint64_t zeros = ahead & ~block.nonzero;
    for (int skipped = 0; skipped < run; ++skipped) zeros &= zeros - 1;
    const std::uint64_t target = zeros & -zeros;
    refine(block, ahead & (target - 1));
    ahead &= ~(target | (target - 1));
    if (size == 0) continue;
    if (size > 1 || target == 0) bytes_.report("a coefficient is out of place");
    block.coefficients[std::countr_zero(target)] = value;
    block.nonzero |= target;
  }
  if (empty_blocks_ == 0) return;
  refine(block, ahead);
  --empty_blocks_;
}

inline void ScanDecoder::refine(Block& block, std::uint64_t which) {
  for (which &= block.nonzero; which != 0; which &= which - 1) {
    std::int16_t& coefficient = block.coefficients[std::countr_zero(which)];
    const int step = bits(1) << scan_.shift;
    coefficient += coefficient < 0 ? -step : step;
  }
}

}  // namespace crosswarp::image::jpeg
