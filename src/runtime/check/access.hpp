#pragma once

#include <cstdint>

namespace crosswarp {

/// Counts one worker's groups and synchronisations. The worker's number is above `clock_bits`.
using Stamp = std::uint64_t;

inline constexpr unsigned clock_bits = 31;
inline constexpr std::uint32_t max_checking_workers = 32;
inline constexpr std::uint32_t max_checked_lines = 1 << 12;

/// What a place keeps beside its newest access. From `settled_in_warp` on, that includes one of the
/// same kind by another thread, so that a third can neither race nor help to find a race.
enum class Company : std::uint8_t {
  none,
  others,
  settled_in_warp,   ///< For the newest one's warp, until any synchronisation.
  settled_in_group,  ///< For its group, until a barrier.
  settled,           ///< For the whole launch.
};

/// One access as shadow memory keeps it, or zero for none. Words are ordered as their stamps are.
class Access {
 public:
  // Only a place's first slot has these two.
  static constexpr std::uint64_t written = 4;  ///< It has ever been written.
  static constexpr std::uint64_t company_bits = 7 << 3;

  static constexpr std::uint64_t kind_bits = 3;
  static constexpr std::uint64_t next_thread = 1 << 6;
  static constexpr std::uint64_t thread_bits = 1023 * next_thread;

  /// The least word with this stamp.
  static constexpr std::uint64_t first_at(Stamp stamp) { return stamp << 28; }

  constexpr explicit Access(std::uint64_t word) : word_(word) {}
  constexpr Access(Stamp stamp, std::uint32_t line, bool writes, bool is_atomic)
      : word_(first_at(stamp) | line << 16 | (is_atomic ? 2U : 0U) | (writes ? 1U : 0U)) {}

  constexpr Access by(std::uint32_t thread) const { return Access(word_ | thread * next_thread); }
  constexpr Access with(Company company) const {
    return Access(word_ | static_cast<std::uint64_t>(company) << 3);
  }
  constexpr std::uint64_t word() const { return word_; }
  constexpr Access without_flags() const { return Access(word_ & ~(written | company_bits)); }

  constexpr bool writes() const { return (word_ & 1) != 0; }
  constexpr bool is_atomic() const { return (word_ & 2) != 0; }
  constexpr std::uint32_t kind() const { return word_ & kind_bits; }
  constexpr Company company() const { return static_cast<Company>(word_ >> 3 & 7); }
  constexpr std::uint32_t thread() const { return (word_ & thread_bits) / next_thread; }
  constexpr std::uint32_t line() const { return word_ >> 16 & (max_checked_lines - 1); }
  constexpr Stamp stamp() const { return word_ >> 28; }

  constexpr bool conflicts_with(Access other) const {
    return ((word_ | other.word_) & 1) != 0 && (word_ & other.word_ & 2) == 0;
  }

  /// Whether all that conflicts with `other` conflicts with this.
  constexpr bool is_as_strong_as(Access other) const {
    return ((other.word_ & ~word_ & 1) | (word_ & ~other.word_ & 2)) == 0;
  }

 private:
  std::uint64_t word_;
};

}  // namespace crosswarp
