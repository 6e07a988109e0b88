#include "cli/npy.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "cli/errors.hpp"

namespace crosswarp::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 20;
constexpr std::size_t data_alignment = 64;

// Reads in order, so the file may be a pipe.
class Reader {
 public:
  explicit Reader(const std::string& path) : file_(std::fopen(path.c_str(), "rb")) {
    if (!file_) refuse("cannot read the file: {}", std::strerror(errno));
    std::error_code not_regular;
    left_ = std::filesystem::file_size(path, not_regular);  // The largest value if it is unknown.
  }

  std::string up_to(std::size_t size) {
    std::string text(size, '\0');
    text.resize(read(text.data(), size));
    return text;
  }

  std::string header_part(std::size_t size) {
    std::string text = up_to(size);
    if (text.size() != size) refuse("the file is cut short in its header");
    return text;
  }

  Array data(std::int64_t count, Dtype dtype) {
    const std::uint64_t bytes = count * size_of(dtype);
    const auto require = [&](std::uint64_t present) {
      if (present < bytes)
        refuse("the file is cut short: its header promises {} bytes of data, but it has {}", bytes,
               present);
    };
    require(left_);
    Array array = Array::empty({count}, dtype);
    require(read(array.data(), bytes));
    if (!up_to(1).empty())
      refuse(
          "the file goes on after the array that its header describes; save one array to a file");
    return array;
  }

 private:
  std::size_t read(void* into, std::size_t size) {
    const std::size_t got = size == 0 ? 0 : std::fread(into, 1, size, file_.get());
    if (std::ferror(file_.get()) != 0) refuse("cannot read the file: {}", std::strerror(errno));
    left_ -= got;
    return got;
  }

  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Closer> file_;
  std::uintmax_t left_ = 0;
};

std::string latin1_to_utf8(std::string_view text) {
  std::string result;
  for (const unsigned char byte : text) {
    if (byte >= 0x80) result += static_cast<char>(0xc0 | byte >> 6);
    result += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
  }
  return result;
}

NpyHeader read_header(Reader& reader) {
  const std::string start = reader.up_to(magic.size());
  if (start.starts_with("PK")) refuse("this is a .npz archive; save the one array with numpy.save");
  if (start != magic) refuse("this is not a .npy file; make one with numpy.save");
  const std::string version = reader.header_part(2);
  const int major = static_cast<unsigned char>(version[0]);
  const int minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0)
    refuse("the .npy version is {}.{}; expected 1.0, 2.0 or 3.0", major, minor);

  std::size_t size = 0;
  int shift = 0;
  for (const unsigned char byte : reader.header_part(major == 1 ? 2 : 4))
    size |= std::size_t{byte} << std::exchange(shift, shift + 8);
  if (size > max_header_bytes)
    refuse("the .npy header claims {} bytes; the limit is {}", size, max_header_bytes);
  const std::string text = reader.header_part(size);
  return parse_npy_header(major == 3 ? text : latin1_to_utf8(text));
}

void swap_bytes(const Array& array) {
  const std::size_t step = size_of(array.dtype());
  char* bytes = static_cast<char*>(array.data());
  for (std::size_t at = 0; at < array.nbytes(); at += step)
    std::reverse(bytes + at, bytes + at + step);
}

Array to_row_major(const Array& column_major, const Shape& shape, std::int64_t per_item) {
  Shape lengths;
  Strides strides;
  std::int64_t stride = per_item;
  for (const std::int64_t length : shape) {
    if (length == 1) continue;
    lengths.push_back(length);
    strides.push_back(std::exchange(stride, stride * length));
  }
  lengths.push_back(per_item);
  strides.push_back(1);
  return Array::view(column_major.data(), lengths, column_major.dtype(), {.strides = strides})
      .copy()
      .reshape({column_major.size()});
}

}  // namespace

NpyArray read_npy(const std::string& path) {
  Reader reader(path);
  const NpyHeader header = read_header(reader);
  const Dtype dtype = header.type.component;
  const std::int64_t per_item = header.type.item_bytes / static_cast<std::int64_t>(size_of(dtype));
  std::int64_t count = per_item;
  for (const std::int64_t length : header.shape) count *= length;

  // A bool that is neither 0 nor 1 would be undefined in a kernel.
  Array components = dtype == Dtype::bool_ ? reader.data(count, Dtype::uint8).astype(dtype)
                                           : reader.data(count, dtype);
  if (header.byte_swapped) swap_bytes(components);
  if (header.fortran_order && count != 0)
    components = to_row_major(components, header.shape, per_item);
  return {header.type, header.shape, components};
}

std::string npy_preamble(const NpyArray& array) {
  std::string header = npy_header_text(array.type, array.shape);
  const bool fits_version_1 =
      header.size() + data_alignment <= 0xffff &&
      std::ranges::all_of(header, [](unsigned char byte) { return byte < 0x80; });
  const std::size_t size_bytes = fits_version_1 ? 2 : 4;
  std::string preamble(magic);
  preamble += {fits_version_1 ? '\1' : '\3', '\0'};
  const std::size_t unpadded = preamble.size() + size_bytes + header.size();
  header += std::string(data_alignment - 1 - unpadded % data_alignment, ' ') + '\n';
  for (std::size_t i = 0; i < size_bytes; ++i)
    preamble += static_cast<char>(header.size() >> 8 * i);
  return preamble + header;
}

}  // namespace crosswarp::cli
