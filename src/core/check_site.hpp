// What a checked kernel tells the checker. Events that cannot matter are left out.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/limits.hpp"

namespace crosswarp {

/// Fills the group arrays whose reads only call the checker if they get it.
inline constexpr std::uint8_t unwritten_byte = 0xa5;

enum class CheckEvent : std::uint8_t {
  start,        ///< `first` is the group's x and y, as two halves, and `second` its z.
  group_array,  ///< `origin` is its address. If the site `writes`, it is to get `unwritten_byte`s.
  access,       ///< `first` is the offset from `origin`, and `second` what a plain store writes.
  barrier,      ///< The lanes have just passed it.
  warp_barrier,
  fence,
  launch,   ///< The lanes are about to send a launch each.
  use,      ///< `first` is 0, or the number of a `shuffle` site that spoilt a value in use.
  shuffle,  ///< Never sent.
  end,      ///< `first` has bit `index % 64` of each barrier whose later code the lane has run.
};

enum class CheckedMemory : std::uint8_t {
  parameter,
  group_array,
  own,      ///< A private array or a constant: no other thread writes it.
  unknown,  ///< `origin` is 0, so the offset is the address.
};

struct CheckSite {
  CheckEvent event = CheckEvent::access;
  std::string location{};
  CheckedMemory memory = CheckedMemory::unknown;
  std::uint32_t index = 0;  ///< Of the parameter, the group array, or the barrier's location.
  std::string array{};      ///< These three describe an array that is not a parameter.
  std::uint64_t array_bytes = 0;
  std::uint32_t element_bytes = 1;
  std::uint32_t bytes = 0;
  std::uint32_t alignment = 1;
  bool reads = false;  ///< Whether what it reads is used, and not just copied or dropped.
  bool writes = false;
  bool is_atomic = false;
  bool is_volatile = false;
  bool combines = false;      ///< An update whose result depends on the old value.
  bool compares = false;      ///< A compare-exchange.
  bool releases = false;      ///< An atomic write that is a fence too.
  bool within_group = false;  ///< A fence that other groups cannot rely on.
  bool may_be_own = false;    ///< An unknown pointer may be into a private array or a constant.
};

/// One event of one warp.
struct CheckCall {
  std::array<std::uint64_t, warp_size> first;
  std::array<std::uint64_t, warp_size> second;
  std::uint64_t origin;
  std::uint32_t site;
  std::uint32_t warp;
  std::uint32_t lanes;
};

}  // namespace crosswarp
