#include "runtime/cpu/accumulators.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

namespace crosswarp::cpu {
namespace {

template <class T>
class Table {
 public:
  Table(const Buffer& table, Accumulation operation)
      : elements_(static_cast<T*>(table.data), table.bytes / sizeof(T)), operation_(operation) {}

  void clear() const { std::ranges::fill(elements_, identity()); }

  /// Workers end together, so each starts at a place of its own, and not on the others' cache
  /// lines.
  void merge_into(void* buffer) const {
    const std::size_t blocks = (elements_.size() + block - 1) / block;
    const auto start =
        reinterpret_cast<std::uintptr_t>(elements_.data()) * 0x9E37'79B9'7F4A'7C15 >> 40;
    for (std::size_t turn = 0; turn < blocks; ++turn) {
      const std::size_t first = (start + turn) % blocks * block;
      merge(elements_.subspan(first, std::min(block, elements_.size() - first)),
            static_cast<T*>(buffer) + first);
    }
  }

 private:
  static constexpr std::size_t block = 256;

  /// Listing the touched elements first spares a mispredicted branch for each.
  void merge(std::span<const T> own, T* totals) const {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const auto untouched = std::bit_cast<Bits>(identity());
    std::array<std::uint8_t, block> touched{};
    std::size_t count = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      touched[count] = i;
      count += std::bit_cast<Bits>(own[i]) != untouched;
    }
    for (const std::size_t i : std::span(touched).first(count)) {
      update(std::atomic_ref(totals[i]), own[i]);
    }
  }

  T identity() const {
    using Limits = std::numeric_limits<T>;
    if (operation_ == Accumulation::add) return -T{0};
    if (Limits::has_quiet_NaN) return Limits::quiet_NaN();
    return operation_ == Accumulation::min ? Limits::max() : Limits::lowest();
  }

  void update(std::atomic_ref<T> total, T own) const {
    if (operation_ == Accumulation::add) {
      total.fetch_add(own, std::memory_order_relaxed);
      return;
    }
    const auto beats = [&](T old) {
      return std::isnan(old) || (operation_ == Accumulation::min ? own < old : own > old);
    };
    T old = total.load(std::memory_order_relaxed);
    while (beats(old) && !total.compare_exchange_weak(old, own, std::memory_order_relaxed))
      continue;
  }

  std::span<T> elements_;
  Accumulation operation_;
};

template <class Use>
void with_table(const Buffer& table, const Accumulator& accumulator, const Use& use) {
  switch (accumulator.dtype) {
    case Dtype::float32:
      return use(Table<float>(table, accumulator.operation));
    case Dtype::float64:
      return use(Table<double>(table, accumulator.operation));
    case Dtype::int32:
      return use(Table<std::int32_t>(table, accumulator.operation));
    case Dtype::int64:
      return use(Table<std::int64_t>(table, accumulator.operation));
    case Dtype::uint32:
      return use(Table<std::uint32_t>(table, accumulator.operation));
    default:
      return use(Table<std::uint64_t>(table, accumulator.operation));
  }
}

}  // namespace

void clear_table(const Buffer& table, const Accumulator& accumulator) {
  with_table(table, accumulator, [](const auto& typed) { typed.clear(); });
}

void merge_table(const Buffer& table, void* buffer, const Accumulator& accumulator) {
  with_table(table, accumulator, [&](const auto& typed) { typed.merge_into(buffer); });
}

}  // namespace crosswarp::cpu
