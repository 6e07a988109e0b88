#include <algorithm>
#include <cstdint>
#include <vector>

#include "workers/by_hand.hpp"

namespace {

using std::uint16_t;
using std::uint8_t;

// `sums` holds each column's three pixels, and the edge columns once more.
void blur_row(const uint8_t* above, const uint8_t* row, const uint8_t* below, uint16_t* sums,
              uint8_t* blurred, int width) {
  for (int x = 0; x < width; ++x) sums[x + 1] = above[x] + row[x] + below[x];
  sums[0] = sums[1];
  sums[width + 1] = sums[width];
  for (int x = 0; x < width; ++x) {
    blurred[x] = static_cast<uint16_t>(sums[x] + sums[x + 1] + sums[x + 2]) / 9;
  }
}

void blur(const uint8_t* image, uint8_t* blurred, int width, int height) {
#pragma omp parallel
  {
    std::vector<uint16_t> sums(width + 2);
#pragma omp for
    for (int y = 0; y < height; ++y) {
      blur_row(image + std::max(y - 1, 0) * width, image + y * width,
               image + std::min(y + 1, height - 1) * width, sums.data(), blurred + y * width,
               width);
    }
  }
}

const bench::ByHand entry("blur", blur);

}  // namespace
