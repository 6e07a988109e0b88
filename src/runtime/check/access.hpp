#pragma once

#include <cstdint>

namespace crosswarp {

/// Counts one worker's groups and synchronisations. The worker's number is above the low 32 bits.
using Stamp = std::uint64_t;

inline constexpr std::uint32_t max_checking_workers = 32;
inline constexpr std::uint32_t max_checked_lines = 1 << 12;

/// One access as shadow memory keeps it, or zero for none.
class Access {
 public:
  // Only a place's first slot has these.
  static constexpr std::uint64_t more = 4;     ///< Its other slots are in use.
  static constexpr std::uint64_t written = 8;  ///< It has ever been written.
  /// It has only reads, from two warps. Another can neither race nor help to find a race.
  static constexpr std::uint64_t settled = 16;

  constexpr explicit Access(std::uint64_t word) : word_(word) {}
  constexpr Access(Stamp stamp, std::uint32_t line, bool writes, bool is_atomic)
      : word_(stamp << 27 | line << 15 | (is_atomic ? 2U : 0U) | (writes ? 1U : 0U)) {}

  constexpr Access by(std::uint32_t thread) const { return Access(word_ | thread << 5); }
  constexpr std::uint64_t word() const { return word_; }
  constexpr Access without_flags() const { return Access(word_ & ~(more | written | settled)); }

  constexpr bool writes() const { return (word_ & 1) != 0; }
  constexpr bool is_atomic() const { return (word_ & 2) != 0; }
  constexpr std::uint32_t kind() const { return word_ & 3; }
  constexpr std::uint32_t thread() const { return word_ >> 5 & 1023; }
  constexpr std::uint32_t line() const { return word_ >> 15 & (max_checked_lines - 1); }
  constexpr Stamp stamp() const { return word_ >> 27; }

  constexpr bool conflicts_with(Access other) const {
    return ((word_ | other.word_) & 1) != 0 && (word_ & other.word_ & 2) == 0;
  }

  /// Whether all that conflicts with `other` conflicts with this.
  constexpr bool is_as_strong_as(Access other) const {
    return writes() >= other.writes() && is_atomic() <= other.is_atomic();
  }

 private:
  std::uint64_t word_;
};

}  // namespace crosswarp
