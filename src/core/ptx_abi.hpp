// The contract between the PTX generator and the runtime that launches its code.
// core/ptx_launch.hpp chooses variants and lays out launches by these rules.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/check_site.hpp"

namespace crosswarp::ptx {

/// An image's one entry. It has one parameter: a parameter block, or a `MergedLaunch`.
inline constexpr const char* entry_name = "cw_kernel";

inline constexpr std::uint32_t oldest_architecture = 75;
inline constexpr std::uint32_t newest_architecture = 90;  ///< Later cards run its PTX.
inline constexpr std::uint32_t max_parameter_bytes = 4096;
inline constexpr std::uint32_t parameter_alignment = 16;
inline constexpr std::uint32_t shared_alignment = 16;

/// The facts about a launch that its code is specialised on. Each default is the general case.
struct Variant {
  std::uint32_t architecture = oldest_architecture;  ///< 10 × major + minor.
  std::array<std::uint32_t, 3> group_size{};         ///< Zeros for any size.
  bool whole_groups = false;     ///< No group is smaller than the launch's group size.
  bool native_blocks = false;    ///< A block has the group's shape. Otherwise it is one row.
  bool native_grid = false;      ///< One launch by the driver holds all the groups.
  bool constant_inputs = false;  ///< No parameter that is only read overlaps one that is written.
  bool inline_values = false;    ///< The host has the bytes of every value that is only read.
  bool private_accumulators = false;  ///< Blocks may sum into tables of their own; see `Slot`.
  bool merged = false;                ///< The entry takes a `MergedLaunch`.
  bool guarded = false;               ///< Accesses are tested first: see `GuardWords`.

  friend bool operator==(const Variant&, const Variant&) = default;
};

struct Sizes {
  std::array<std::uint32_t, 3> groups;
  std::array<std::uint32_t, 3> group_size;
  std::array<std::uint32_t, 3> total_threads;
};

/// The start of a parameter block. The slots come last.
struct Header {
  std::uint64_t outbox;  ///< The address of an `Outbox`, if the kernel has message sites.
  std::uint32_t tag;     ///< Goes into each message, to tell merged launches apart.
  Sizes sizes;
  std::array<std::uint32_t, 3> first_group;  ///< Of this slice of the grid.
  std::uint32_t unused;
};

/// In a guarded variant these follow the header, and a `GuardedExtent` for each parameter them.
struct GuardWords {
  std::uint64_t strays;    ///< The address of the `Stray`s, zeroed, for each of `guard_sites`.
  std::uint64_t buffers;   ///< That of a `GuardedBuffer` for each of the root launch's arrays.
  std::uint64_t count;     ///< Of those.
  std::uint64_t writable;  ///< The first so many may be written.
};

inline constexpr std::uint64_t guard_words_offset = sizeof(Header);

struct GuardedExtent {
  std::uint64_t before;  ///< The bytes before the parameter's pointer.
  std::uint64_t total;
};

struct GuardedBuffer {
  std::uint64_t start;
  std::uint64_t bytes;
};

/// Accesses that a guard stopped.
struct Stray {
  std::uint64_t count;  ///< The other members describe one of them.
  std::int64_t offset;
  GuardedExtent extent;
  std::array<std::uint32_t, 3> thread;
  std::array<std::uint32_t, 3> total_threads;
};

/// One for what was out of range, then one for what was misaligned.
inline constexpr std::uint32_t strays_for_each_site = 2;

enum class Passing : std::uint8_t {
  address,  ///< A 64-bit device address.
  bytes,    ///< The value itself: `Parameter::element_bytes`.
  /// A 32-bit offset into dynamic shared memory. These and the tables follow `Image::shared_bytes`
  /// in the parameters' order, each at the next multiple of its alignment and `shared_alignment`.
  group_memory,
  table,  ///< A `Table`.
};

/// An accumulator that each block sums in shared memory first, and adds to `address` at its end.
struct Table {
  std::uint64_t address;
  std::uint32_t shared_offset;
  std::uint32_t bytes;
};

/// Where a parameter goes in the parameter block.
struct Slot {
  Passing passing = Passing::address;
  std::uint32_t offset = 0;
};

struct Image {
  std::string text;
  std::vector<Slot> slots;  ///< One for each parameter of the signature, the `Residency` table too.
  std::uint32_t parameter_bytes = 0;  ///< The block's size, a multiple of `parameter_alignment`.
  std::uint32_t shared_bytes = 0;     ///< Dynamic shared memory that the code takes for itself.
  /// If so, it has tables, and a grid may be narrower in x: each block then runs several groups.
  bool strides_over_groups = false;
  std::vector<CheckSite> guard_sites{};
};

/// Device memory that messages are appended to. `capacity` 64-bit words follow this header. A
/// message is one word, `site | Header::tag << 32`, and then the site's words.
struct Outbox {
  std::uint64_t reserved;  ///< Words asked for so far. The host starts it at 0.
  std::uint64_t capacity;
  std::uint64_t dropped;  ///< Messages that did not fit. The host starts it at 0.
  std::uint64_t kept;     ///< If any was dropped: the words that hold messages.

  std::uint64_t words() const { return dropped == 0 ? reserved : kept; }
};

/// Many launches with one group size as one. Its grid is one row, with a block for each group.
struct MergedLaunch {
  std::uint64_t groups;   ///< The address of a `MergedGroup` for each block; 16-byte aligned.
  std::uint64_t records;  ///< That of each launch's parameter block, one after another; the same.
};

struct MergedGroup {
  std::uint32_t record;
  std::array<std::uint32_t, 3> group;
};

}  // namespace crosswarp::ptx
