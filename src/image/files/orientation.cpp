#include "image/files/orientation.hpp"

#include <algorithm>
#include <vector>

#include "image/files/pixel_copy.hpp"

namespace crosswarp::image {
namespace {

constexpr std::size_t block_bytes = 4 << 20;

int rows_in_block(std::size_t row_bytes, int height) {
  return std::min<std::size_t>(std::max<std::size_t>(block_bytes / row_bytes, 16), height);
}

// Each block of stored rows is a rectangle of the upright image, and is turned as it is spilled. A
// band of upright rows is then one read from each block that it crosses.
class Upright final : public RowSource {
 public:
  Upright(RowSource& stored, const Layout& layout, int orientation, FileRange scratch)
      : scratch_(std::move(scratch)), pixel_bytes_(layout.pixel_bytes()) {
    const bool swaps = swaps_axes(orientation);
    const bool mirrors_x =
        orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool mirrors_y =
        orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    width_ = swaps ? layout.height : layout.width;
    height_ = swaps ? layout.width : layout.height;

    const int block_rows = rows_in_block(layout.row_bytes(), layout.height);
    std::vector<std::byte> rows(block_rows * layout.row_bytes());
    std::vector<std::byte> turned(rows.size());
    for (int first = 0; first < layout.height; first += block_rows) {
      const int count = std::min(block_rows, layout.height - first);
      stored.read(rows.data(), count);
      Block block = swaps ? Block{first, 0, count, height_} : Block{0, first, width_, count};
      const auto row_bytes = static_cast<std::ptrdiff_t>(layout.row_bytes());
      std::ptrdiff_t step_x = swaps ? row_bytes : pixel_bytes_;
      std::ptrdiff_t step_y = swaps ? pixel_bytes_ : row_bytes;
      const std::byte* corner = rows.data();
      if (mirrors_x) {
        block.left = width_ - block.left - block.width;
        corner += (block.width - 1) * step_x;
        step_x = -step_x;
      }
      if (mirrors_y) {
        block.top = height_ - block.top - block.height;
        corner += (block.height - 1) * step_y;
        step_y = -step_y;
      }
      for (int y = 0; y < block.height; ++y) {
        copy_pixels(corner + y * step_y, step_x, &turned[y * line_bytes(block)], pixel_bytes_,
                    block.width, pixel_bytes_);
      }
      block.offset = scratch_.size();
      scratch_.append(std::span(turned).first(count * row_bytes));
      blocks_.push_back(block);
    }
  }

  void read(std::byte* rows, int count) override {
    for (const Block& block : blocks_) {
      const int first = std::max(next_row_, block.top);
      const int end = std::min(next_row_ + count, block.top + block.height);
      if (first >= end) continue;
      const std::ptrdiff_t line = line_bytes(block);
      lines_.resize((end - first) * line);
      scratch_.read(block.offset + (first - block.top) * line, lines_);
      const std::ptrdiff_t corner = std::ptrdiff_t{first - next_row_} * width_ + block.left;
      copy_pixels(lines_.data(), line, rows + corner * pixel_bytes_, width_ * pixel_bytes_,
                  end - first, line);
    }
    next_row_ += count;
  }

 private:
  struct Block {
    int left, top, width, height;
    std::uint64_t offset = 0;
  };

  std::ptrdiff_t line_bytes(const Block& block) const { return block.width * pixel_bytes_; }

  FileRange scratch_;
  std::ptrdiff_t pixel_bytes_;
  int width_ = 0;
  int height_ = 0;
  std::vector<Block> blocks_;
  std::vector<std::byte> lines_;
  int next_row_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> turn_upright(RowSource& stored, const Layout& stored_layout,
                                        int orientation, FileRange scratch) {
  return std::make_unique<Upright>(stored, stored_layout, orientation, std::move(scratch));
}

}  // namespace crosswarp::image
