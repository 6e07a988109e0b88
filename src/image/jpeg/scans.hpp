// The structure of a progressive JPEG file, as in ITU T.81, annexes B and G.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "image/files/file_range.hpp"

namespace crosswarp::image::jpeg {

enum Marker : std::uint8_t {
  temporary = 0x01,
  sequential_frame = 0xc1,
  progressive_frame = 0xc2,
  huffman_tables = 0xc4,
  first_restart = 0xd0,
  last_restart = 0xd7,
  end_of_image = 0xd9,
  start_of_scan = 0xda,
  quantisation_tables = 0xdb,
  restart_interval = 0xdd,
  jfif = 0xe0,
  colour_profile = 0xe2,
  adobe = 0xee,
};

/// Whether no segment follows the marker.
constexpr bool stands_alone(int marker) {
  return marker == temporary || (marker >= first_restart && marker <= last_restart);
}

constexpr bool starts_frame(int marker) {
  return marker >> 4 == 0xc && (marker == 0xc0 || marker % 4 != 0);
}

/// Reads a file byte by byte.
class Bytes {
 public:
  Bytes(const FileRange& file, std::uint64_t offset) : file_(&file), start_(offset) {}

  std::uint64_t offset() const { return start_ + used_; }

  std::uint8_t next() {
    if (used_ == buffer_.size()) refill();
    return buffer_[used_++];
  }

  /// Passes over anything else, and gives the code of the next marker.
  int next_marker();

  /// The contents of the segment whose marker has just been read.
  std::string next_segment();

  [[noreturn]] void report(std::string_view damage) const;

 private:
  void refill();

  const FileRange* file_;
  std::uint64_t start_;
  std::string buffer_;
  std::size_t used_ = 0;
};

struct HuffmanTable {
  static constexpr int quick_bits = 9;

  struct Code {
    std::uint8_t length = 0;  ///< 0 if the bits start no code.
    std::uint8_t symbol = 0;
  };

  /// `counts` has the number of codes of each length, from 1 to 16.
  HuffmanTable(std::string_view counts, std::string_view symbols);

  /// The code that 16 bits start with.
  Code search(unsigned bits) const;

  std::string counts, symbols;
  std::array<Code, 1 << quick_bits> quick;
};

struct Component {
  int id = 0;
  int across = 1, down = 1;   ///< Its blocks in a unit, the tile that holds all components.
  int columns = 0, rows = 0;  ///< Its blocks that cover the image. Whole units may have more.
};

struct Scan {
  struct Part {
    std::size_t component;
    std::shared_ptr<const HuffmanTable> table;
  };

  std::vector<Part> parts;
  int first = 0, last = 0;  ///< Its coefficients, in zigzag order.
  bool refines = false;     ///< Whether it adds one bit to coefficients that have their high ones.
  int shift = 0;
  int restart_interval = 0;
  std::uint64_t data = 0;
};

struct Progression {
  std::string header;  ///< The segments that the image needs as a sequential JPEG.
  std::vector<Component> components;
  int unit_columns = 0, unit_rows = 0;
  std::vector<Scan> scans;
};

std::string segment(int marker, std::string_view contents);

/// None for a file that is not progressive, or is of a rare kind. libjpeg has read its header.
std::optional<Progression> read_progression(const FileRange& file);

}  // namespace crosswarp::image::jpeg
