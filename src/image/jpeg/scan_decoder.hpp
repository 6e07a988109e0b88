#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "image/jpeg/scans.hpp"

namespace crosswarp::image::jpeg {

struct Block {
  std::array<std::int16_t, 64> coefficients{};  ///< In zigzag order.
  std::uint64_t nonzero = 0;                    ///< A bit for each, except the first.
};

/// The blocks of one row of units.
class UnitRow {
 public:
  explicit UnitRow(const Progression& image);

  Block& at(std::size_t component, int column, int row) {
    return blocks_[component]
                  [row * image_.unit_columns * image_.components[component].across + column];
  }

  /// Visits one component's blocks in one unit, in the order of the file.
  template <class Visit>
  void for_each_in_unit(std::size_t component, int unit, const Visit& visit) {
    const int across = image_.components[component].across;
    for (int row = 0; row < image_.components[component].down; ++row) {
      for (int column = 0; column < across; ++column)
        visit(at(component, unit * across + column, row));
    }
  }

 private:
  const Progression& image_;
  std::vector<std::vector<Block>> blocks_;
};

/// Adds what one scan holds to each row of units in turn.
class ScanDecoder {
 public:
  ScanDecoder(const FileRange& file, const Progression& image, const Scan& scan)
      : bytes_(file, scan.data), image_(image), scan_(scan) {}

  void decode(UnitRow& blocks, int unit_row);

  /// Checks that nothing is left over, which is how most damage shows.
  void finish();

 private:
  void start_unit();
  void decode_block(Block& block, std::size_t part);
  void decode_band(Block& block, const HuffmanTable& table);
  void refine_band(Block& block, const HuffmanTable& table);
  void refine(Block& block, std::uint64_t which);

  void fill();
  int bits(int count);
  int signed_bits(int count);
  int symbol(const HuffmanTable& table);

  Bytes bytes_;
  const Progression& image_;
  const Scan& scan_;
  std::uint64_t buffer_ = 0;  ///< The next bit is the highest.
  int buffered_ = 0;
  int marker_ = 0;  ///< The one that the bits have reached, if any.
  int units_ = 0;
  int empty_blocks_ = 0;
  std::array<std::int16_t, 4> previous_dc_{};
};

}  // namespace crosswarp::image::jpeg
