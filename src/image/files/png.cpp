#include "image/files/png.hpp"

#include <algorithm>
#include <array>

#include "image/files/zlib.hpp"

namespace crosswarp::image {
namespace {

std::string chunk_of(std::string_view type, const std::string& data) {
  const std::string body = std::string(type) + data;
  return big_endian_bytes(data.size()) + body + big_endian_bytes(extend(zlib().crc, 0, body));
}

}  // namespace

std::uint32_t big_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const unsigned char byte : bytes.substr(0, 4)) number = number << 8 | byte;
  return number;
}

std::string big_endian_bytes(std::uint32_t number) {
  return {char(number >> 24), char(number >> 16), char(number >> 8), char(number)};
}

void append_chunk(FileRange& file, std::string_view type, const std::string& data) {
  file.append(chunk_of(type, data));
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

std::string lasting_chunks(const FileRange& file) {
  constexpr std::array<std::string_view, 6> types = {"gAMA", "cHRM", "sRGB",
                                                     "tEXt", "zTXt", "iTXt"};
  std::string chunks;
  for (PngChunk chunk(file, 8); !chunk.type.empty() && chunk.type != "IDAT";
       chunk = PngChunk(file, chunk.end())) {
    if (std::ranges::count(types, chunk.type) == 0) continue;
    const std::string data = file.read(chunk.data(), chunk.size);
    // These two hold an orientation: XMP, which libvips carries over, and ImageMagick's second
    // EXIF.
    if (data.starts_with("XML:com.adobe.xmp") || data.starts_with("Raw profile")) continue;
    const std::string whole = chunk_of(chunk.type, data);
    if (whole == file.read(chunk.start, whole.size())) chunks += whole;
  }
  return chunks;
}

std::string profile_chunk(std::string_view profile) {
  uLongf size = profile.size() + profile.size() / 8 + 64;
  std::string deflated(size, '\0');
  if (zlib().deflate_whole(reinterpret_cast<Bytef*>(deflated.data()), &size,
                           reinterpret_cast<const Bytef*>(profile.data()),
                           profile.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  return chunk_of("iCCP", std::string("icc\0\0", 5) + deflated.substr(0, size));
}

void insert_chunks(FileRange file, const std::string& chunks) {
  constexpr std::size_t end_of_ihdr = 33;
  const std::string start = file.part(chunks.size(), end_of_ihdr).read(0, end_of_ihdr) + chunks;
  file.write(0, std::as_bytes(std::span(start)));
}

}  // namespace crosswarp::image
