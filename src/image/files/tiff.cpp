#include "image/files/tiff.hpp"

#include <algorithm>
#include <map>

#include "runtime/fail.hpp"

namespace crosswarp::image {
namespace {

enum Tag : std::uint16_t { compression = 259, colour_model = 262, subsampling = 530 };
enum ColourModel : std::uint8_t { ycbcr = 6, icc_lab = 9, itu_lab = 10 };
enum Compression : std::uint16_t {
  old_jpeg = 6,
  new_jpeg = 7,
  first_jpeg2000 = 33003,
  last_jpeg2000 = 33005
};

class Directories {
 public:
  explicit Directories(const FileRange& file)
      : file_(file),
        is_little_endian_(file.read(0, 1) == "I"),
        word_(number(2, 2) == '+' ? 8 : 4),
        count_bytes_(word_ == 8 ? 8 : 2),
        entry_bytes_(4 + 2 * word_) {}

  /// The largest value of each tag that holds one or two integers.
  std::map<int, std::uint64_t> tags_of(int page) const {
    std::uint64_t directory = number(word_, word_);
    for (; page > 0; --page) directory = number(entry(directory, entries(directory)), word_);
    std::map<int, std::uint64_t> tags;
    for (std::uint64_t index = 0, count = entries(directory); index < count; ++index) {
      const std::uint64_t start = entry(directory, index), values = start + 4 + word_;
      constexpr int short_type = 3;
      const std::size_t size = number(start + 2, 2) == short_type ? 2 : 4;
      const bool has_two = number(start + 4, word_) == 2;
      tags[number(start, 2)] =
          std::max(number(values, size), has_two ? number(values + size, size) : 0);
    }
    return tags;
  }

 private:
  std::uint64_t number(std::uint64_t offset, std::size_t size) const {
    std::string bytes = file_.read(offset, size);
    if (is_little_endian_) std::ranges::reverse(bytes);
    std::uint64_t value = 0;
    for (const unsigned char byte : bytes) value = value << 8 | byte;
    return value;
  }

  std::uint64_t entries(std::uint64_t directory) const {
    return std::min<std::uint64_t>(number(directory, count_bytes_), UINT16_MAX);
  }

  std::uint64_t entry(std::uint64_t directory, std::uint64_t index) const {
    return directory + count_bytes_ + index * entry_bytes_;
  }

  const FileRange& file_;
  bool is_little_endian_;
  std::size_t word_, count_bytes_, entry_bytes_;
};

}  // namespace

void check_tiff_colours(const FileRange& file, int page) {
  auto tags = Directories(file).tags_of(page);
  const std::uint64_t model = tags[colour_model], codec = tags[compression];
  const bool codec_converts =
      codec == old_jpeg || codec == new_jpeg || (codec >= first_jpeg2000 && codec <= last_jpeg2000);
  // Subsampled files, which is the default, libvips either converts or refuses.
  const bool is_plain_ycbcr = model == ycbcr && !codec_converts && tags[subsampling] == 1;
  if (!is_plain_ycbcr && model != icc_lab && model != itu_lab) return;
  fail<Error>("{} is a TIFF in {}, which cannot be read\n  hint: save it as RGB",
              file.description(),
              is_plain_ycbcr ? "YCbCr without JPEG compression" : "ICC or ITU Lab");
}

}  // namespace crosswarp::image
