#include "runtime/cpu/accumulators.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <span>

namespace crosswarp::cpu {
namespace {

template <class T>
std::span<T> elements_of(const Buffer& table) {
  return {static_cast<T*>(table.data), table.bytes / sizeof(T)};
}

bool is_identity(float sum) { return std::bit_cast<std::uint32_t>(sum) == 0x8000'0000U; }
bool is_identity(std::integral auto sum) { return sum == 0; }

template <class T>
void merge(const Buffer& table, void* buffer) {
  T* total = static_cast<T*>(buffer);
  for (const T sum : elements_of<T>(table)) {
    if (!is_identity(sum)) std::atomic_ref(*total).fetch_add(sum, std::memory_order_relaxed);
    ++total;
  }
}

}  // namespace

void clear_table(const Buffer& table, Dtype dtype) {
  if (dtype == Dtype::float32) {
    std::ranges::fill(elements_of<float>(table), -0.0F);
  } else {
    std::memset(table.data, 0, table.bytes);
  }
}

void merge_table(const Buffer& table, void* buffer, Dtype dtype) {
  if (dtype == Dtype::float32) return merge<float>(table, buffer);
  if (dtype == Dtype::uint32) return merge<std::uint32_t>(table, buffer);
  merge<std::uint64_t>(table, buffer);
}

}  // namespace crosswarp::cpu
