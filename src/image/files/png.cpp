#include "image/files/png.hpp"

#include "image/files/zlib.hpp"

namespace crosswarp::image {

std::uint32_t big_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const unsigned char byte : bytes.substr(0, 4)) number = number << 8 | byte;
  return number;
}

std::string big_endian_bytes(std::uint32_t number) {
  return {char(number >> 24), char(number >> 16), char(number >> 8), char(number)};
}

void append_chunk(FileRange& file, std::string_view type, const std::string& data) {
  const std::string body = std::string(type) + data;
  file.append(big_endian_bytes(data.size()) + body + big_endian_bytes(extend(zlib().crc, 0, body)));
}

PngChunk::PngChunk(const FileRange& file, std::uint64_t offset) : start(offset) {
  const std::string header = file.read(offset, 8);
  if (header.size() < 8) return;
  size = big_endian(header);
  type = header.substr(4);
}

PngHeader::PngHeader(const FileRange& file) {
  PngChunk chunk(file, 8);
  for (; !chunk.type.empty() && chunk.type != "IDAT"; chunk = PngChunk(file, chunk.end())) {
    if (chunk.type == "IHDR") fields = file.read(chunk.data(), chunk.size);
    if (chunk.type == "eXIf") exif = file.read(chunk.data(), chunk.size);
    if (chunk.type == "acTL") frames = big_endian(file.read(chunk.data(), 4));
    if (chunk.type == "PLTE" || chunk.type == "tRNS") {
      palette += file.read(chunk.start, chunk.end() - chunk.start);
    }
  }
  first_pixels = chunk.start;
}

}  // namespace crosswarp::image
