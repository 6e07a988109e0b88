#include <algorithm>
#include <array>
#include <vector>

#include "image/files/format.hpp"
#include "image/files/pixel_copy.hpp"
#include "image/files/png.hpp"
#include "image/files/zlib.hpp"
#include "image/vips/decoder.hpp"

namespace crosswarp::image {
namespace {

// The most that an uncompressed block of a zlib stream holds.
constexpr std::size_t block_bytes = 65'535;

// The filtered rows that the IDAT chunks hold.
class Inflater {
 public:
  Inflater(const FileRange& file, std::uint64_t first_chunk) : file_(file), position_(first_chunk) {
    if (zlib().inflate_start(&stream_, ZLIB_VERSION, sizeof stream_) != Z_OK)
      throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { end_(&stream_); }

  std::string read(std::size_t count) {
    std::string bytes(count, '\0');
    if (!fill(bytes)) report("the pixels end too soon");
    return bytes;
  }

  // Reads on to the checksums. As in libpng, data beyond the last row is let pass.
  void finish() {
    std::string surplus(1, '\0');
    fill(surplus);
    while (chunk_left_ > 0) take_input();
  }

 private:
  bool fill(std::string& bytes) {
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_out = bytes.size();
    while (stream_.avail_out > 0) {
      const int status = zlib().inflate_step(&stream_, Z_NO_FLUSH);
      if (status == Z_STREAM_END) break;
      if (status == Z_BUF_ERROR) {
        take_input();
      } else if (status != Z_OK) {
        report(stream_.msg == nullptr ? "bad compressed data" : stream_.msg);
      }
    }
    return stream_.avail_out == 0;
  }

  void take_input() {
    if (chunk_left_ == 0) {
      const PngChunk chunk(file_, position_);
      if (chunk.type != "IDAT" || chunk.end() > file_.size()) report("not enough data");
      position_ = chunk.data();
      chunk_left_ = chunk.size;
      crc_ = extend(zlib().crc, 0, chunk.type);
    }
    const std::size_t count = std::min(chunk_left_, block_bytes);
    input_ = file_.read(position_, count);
    crc_ = extend(zlib().crc, crc_, input_);
    position_ += count;
    chunk_left_ -= count;
    if (chunk_left_ == 0) {
      if (big_endian(file_.read(position_, 4)) != crc_) report("IDAT: CRC error");
      position_ += 4;
    }
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = input_.size();
  }

  [[noreturn]] void report(std::string_view cause) const {
    report_damage(file_.description(), Format::png, cause);
  }

  const FileRange& file_;
  std::uint64_t position_;
  std::size_t chunk_left_ = 0;
  std::uint32_t crc_ = 0;
  std::string input_;
  z_stream stream_{};
  decltype(&inflateEnd) end_ = zlib().inflate_end;
};

// Appends a PNG of the next `height` rows, with nothing compressed.
void append_png(FileRange& file, const PngHeader& header, int width, int height, Inflater& rows) {
  constexpr std::array<int, 7> samples_by_colour_type = {1, 0, 3, 1, 2, 0, 4};
  const std::uint64_t pixel_bits = header.bits() * samples_by_colour_type.at(header.fields[9]);
  file.append("\x89PNG\r\n\x1a\n");
  append_chunk(
      file, "IHDR",
      big_endian_bytes(width) + big_endian_bytes(height) + header.fields.substr(8, 4) + '\0');
  file.append(header.palette);
  append_chunk(file, "IDAT", "\x78\x01");
  std::uint32_t adler = 1;
  for (std::uint64_t left = height * (1 + (width * pixel_bits + 7) / 8); left > 0;) {
    const std::string block = rows.read(std::min<std::uint64_t>(left, block_bytes));
    const std::size_t size = block.size();
    left -= size;
    adler = extend(zlib().adler, adler, block);
    std::string data = {char(left == 0), char(size), char(size >> 8), char(~size),
                        char(~size >> 8)};
    data += block;
    if (left == 0) data += big_endian_bytes(adler);
    append_chunk(file, "IDAT", data);
  }
  append_chunk(file, "IEND", "");
}

// The pixels of one of the seven images.
struct Lattice {
  int left, top, step_x, step_y;
};

constexpr std::array<Lattice, 7> adam7 = {{{0, 0, 8, 8},
                                           {4, 0, 8, 8},
                                           {0, 4, 4, 8},
                                           {2, 0, 4, 4},
                                           {0, 2, 2, 4},
                                           {1, 0, 2, 2},
                                           {0, 1, 1, 2}}};

class Deinterlacer final : public RowSource {
 public:
  Deinterlacer(const FileRange& file, const Layout& layout, FileRange scratch)
      : layout_(layout), pass_row_(layout.row_bytes()) {
    const PngHeader header(file);
    Inflater rows(file, header.first_pixels);
    for (const Lattice& lattice : adam7) {
      const int width = (layout.width - lattice.left + lattice.step_x - 1) / lattice.step_x;
      const int height = (layout.height - lattice.top + lattice.step_y - 1) / lattice.step_y;
      if (width == 0 || height == 0) continue;
      const std::uint64_t start = scratch.size();
      append_png(scratch, header, width, height, rows);
      const FileRange pass = scratch.part(start, scratch.size() - start);
      passes_.emplace_back(lattice,
                           std::make_unique<Decoder>(pass, file.description(), Format::png));
      if (passes_.back().second->layout().pixel_bytes() != layout.pixel_bytes()) {
        report_damage(file.description(), Format::png, "its chunks are out of order");
      }
    }
    rows.finish();
  }

  void read(std::byte* rows, int count) override {
    const std::size_t pixel_bytes = layout_.pixel_bytes();
    for (; count > 0; --count, ++next_row_, rows += layout_.row_bytes()) {
      for (const auto& [lattice, decoder] : passes_) {
        if (next_row_ % lattice.step_y != lattice.top) continue;
        decoder->read(pass_row_.data(), 1);
        copy_pixels(pass_row_.data(), pixel_bytes, rows + lattice.left * pixel_bytes,
                    lattice.step_x * pixel_bytes, decoder->layout().width, pixel_bytes);
      }
    }
  }

 private:
  Layout layout_;
  std::vector<std::pair<Lattice, std::unique_ptr<Decoder>>> passes_;
  std::vector<std::byte> pass_row_;
  int next_row_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> deinterlace(const FileRange& file, const Layout& layout,
                                       FileRange scratch) {
  return std::make_unique<Deinterlacer>(file, layout, std::move(scratch));
}

}  // namespace crosswarp::image
