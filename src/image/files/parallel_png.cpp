#include <array>
#include <deque>
#include <future>

#include "image/files/png.hpp"
#include "image/files/zlib.hpp"

namespace crosswarp::image {
namespace {

// Deflate's blocks, which end on a whole byte, so that the next strip's can follow.
struct Piece {
  std::string blocks;
  std::uint32_t adler = 1;
  std::size_t plain_bytes = 0;
};

Piece compress(const Array& strip, std::size_t row_bytes, int level, bool is_last) {
  constexpr int raw_window_bits = -15, memory_level = 8;
  z_stream stream{};
  if (zlib().deflate_start(&stream, level, Z_DEFLATED, raw_window_bits, memory_level,
                           Z_DEFAULT_STRATEGY, ZLIB_VERSION, sizeof stream) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> end(&stream, zlib().deflate_end);
  Piece piece;
  std::string row;
  std::array<char, 1 << 15> output;
  for (std::size_t offset = 0; offset < strip.nbytes(); offset += row_bytes) {
    row.assign(1, '\0');  // No filter, as in libvips.
    row.append(static_cast<const char*>(strip.data()) + offset, row_bytes);
    if (strip.dtype() == Dtype::uint16) {
      for (std::size_t i = 1; i < row.size(); i += 2) std::swap(row[i], row[i + 1]);
    }
    piece.adler = extend(zlib().adler, piece.adler, row);
    piece.plain_bytes += row.size();
    const int flush = offset + row_bytes < strip.nbytes() ? Z_NO_FLUSH
                      : is_last                           ? Z_FINISH
                                                          : Z_SYNC_FLUSH;
    stream.next_in = reinterpret_cast<Bytef*>(row.data());
    stream.avail_in = row.size();
    do {
      stream.next_out = reinterpret_cast<Bytef*>(output.data());
      stream.avail_out = output.size();
      zlib().deflate_step(&stream, flush);
      piece.blocks.append(output.data(), output.size() - stream.avail_out);
    } while (stream.avail_out == 0);
  }
  return piece;
}

}  // namespace

void append_png_pixels(FileRange file, const Layout& layout, int level, std::size_t threads,
                       const std::function<Array()>& next_strip) {
  constexpr std::size_t chunk_bytes = 1 << 20;
  append_chunk(file, "IDAT", "\x78\x9c");
  std::deque<std::future<Piece>> pieces;
  std::uint32_t adler = 1;
  for (std::int64_t rows_left = layout.height; rows_left > 0 || !pieces.empty();) {
    if (rows_left > 0 && pieces.size() <= threads) {
      Array strip = next_strip();
      rows_left -= strip.shape()[0];
      pieces.push_back(std::async(std::launch::async, compress, std::move(strip),
                                  layout.row_bytes(), level, rows_left == 0));
      continue;
    }
    const Piece piece = pieces.front().get();
    pieces.pop_front();
    adler = zlib().join_adlers(adler, piece.adler, piece.plain_bytes);
    for (std::size_t start = 0; start < piece.blocks.size(); start += chunk_bytes) {
      append_chunk(file, "IDAT", piece.blocks.substr(start, chunk_bytes));
    }
  }
  append_chunk(file, "IDAT", big_endian_bytes(adler));
  append_chunk(file, "IEND", "");
}

}  // namespace crosswarp::image
