#include "image/jpeg/sequential.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "image/jpeg/scan_decoder.hpp"

namespace crosswarp::image::jpeg {
namespace {

// The file is read once, so its codes are the simplest: of one length, and in the symbols' order.
constexpr int dc_code_bits = 5;
constexpr int ac_code_bits = 8;
constexpr int end_of_block = 0;
constexpr int sixteen_zeros = 1;
constexpr int ac_code(int run, int size) { return 1 + 15 * run + size; }

std::string table(char slot, int code_bits, const std::string& symbols) {
  std::string counts(16, '\0');
  counts[code_bits - 1] = static_cast<char>(symbols.size());
  return slot + counts + symbols;
}

std::string header_of(const Progression& image) {
  std::string dc_symbols;
  std::string ac_symbols = {'\x00', '\xf0'};
  for (int run = 0; run < 16; ++run) {
    dc_symbols += static_cast<char>(run);
    for (int size = 1; size < 16; ++size) ac_symbols += static_cast<char>(run << 4 | size);
  }
  std::string scan(1, static_cast<char>(image.components.size()));
  for (const Component& component : image.components) scan += {char(component.id), '\0'};
  scan += {0, 63, 0};
  return "\xff\xd8" + image.header +
         segment(0xc4,
                 table(0x00, dc_code_bits, dc_symbols) + table(0x10, ac_code_bits, ac_symbols)) +
         segment(0xda, scan);
}

class BlockWriter {
 public:
  explicit BlockWriter(FileRange& output) : output_(output), bytes_(1 << 16) {}

  void write(const Block& block, int& previous_dc) {
    constexpr std::size_t most_for_a_block = 512;
    if (used_ + most_for_a_block > bytes_.size()) flush();
    const int difference = limited(block.coefficients[0] - previous_dc);
    previous_dc += difference;
    put_value(size_of(difference), dc_code_bits, difference);
    int previous = 0;
    for (std::uint64_t rest = block.nonzero; rest != 0; rest &= rest - 1) {
      const int index = std::countr_zero(rest);
      const int value = limited(block.coefficients[index]);
      if (value == 0) continue;
      int run = index - previous - 1;
      for (; run >= 16; run -= 16) put(sixteen_zeros, ac_code_bits);
      put_value(ac_code(run, size_of(value)), ac_code_bits, value);
      previous = index;
    }
    if (previous < 63) put(end_of_block, ac_code_bits);
  }

  void finish() {
    put(0x7f, 7);
    flush();
    output_.append("\xff\xd9");
  }

 private:
  // Only damage gives more than 15 bits.
  static int limited(int value) { return std::clamp(value, -32767, 32767); }
  static int size_of(int value) { return std::bit_width(static_cast<unsigned>(std::abs(value))); }

  void put_value(int code, int code_bits, int value) {
    const int size = size_of(value);
    put(code << size | ((value - (value < 0)) & ((1 << size) - 1)), code_bits + size);
  }

  void put(unsigned bits, int count) {
    const std::uint64_t pending = pending_ << count | bits;
    int left = pending_count_ + count;
    std::uint8_t* next = &bytes_[used_];
    for (; left >= 8; left -= 8) {
      const auto byte = static_cast<std::uint8_t>(pending >> (left - 8));
      *next++ = byte;
      if (byte == 0xff) *next++ = 0;
    }
    pending_ = pending;
    pending_count_ = left;
    used_ = next - bytes_.data();
  }

  void flush() {
    output_.append(std::as_bytes(std::span(bytes_).first(used_)));
    used_ = 0;
  }

  FileRange& output_;
  std::vector<std::uint8_t> bytes_;
  std::size_t used_ = 0;
  std::uint64_t pending_ = 0;
  int pending_count_ = 0;
};

}  // namespace

void write_as_sequential(const FileRange& file, const Progression& image, FileRange& output) {
  output.append(header_of(image));
  std::vector<ScanDecoder> scans;
  scans.reserve(image.scans.size());
  for (const Scan& scan : image.scans) scans.emplace_back(file, image, scan);
  UnitRow blocks(image);
  BlockWriter writer(output);
  std::array<int, 4> previous_dc{};
  for (int row = 0; row < image.unit_rows; ++row) {
    for (ScanDecoder& scan : scans) scan.decode(blocks, row);
    for (int unit = 0; unit < image.unit_columns; ++unit) {
      for (std::size_t component = 0; component < image.components.size(); ++component) {
        blocks.for_each_in_unit(component, unit, [&](Block& block) {
          writer.write(block, previous_dc[component]);
          block = {};
        });
      }
    }
  }
  for (ScanDecoder& scan : scans) scan.finish();
  writer.finish();
}

}  // namespace crosswarp::image::jpeg
