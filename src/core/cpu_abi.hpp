// The contract between the CPU code generator and the runtime that loads and calls its code.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/check_site.hpp"

namespace crosswarp::cpu {

/// Below this size, offsets into a buffer are computed in 32 bits.
inline constexpr std::uint64_t large_buffer_bytes = (1ULL << 31) - (1ULL << 24);

/// Stands for an offset that does not fit in 32 bits. No array under that size reaches it. Nor does
/// a private array, once its offsets are multiplied by a warp's width.
inline constexpr std::uint32_t far_offset = 0x8090'0000;

enum class Layout : std::uint8_t {
  fixed,    ///< Threads fill warps as in a group of exactly `Variant::group_size`.
  line,     ///< Groups have one row, whose length is read at run time.
  general,  ///< Each group's own size, read at run time, orders its threads.
};

/// The facts about a launch that its code is specialised on.
struct Variant {
  Layout layout = Layout::fixed;
  std::array<std::uint32_t, 3> group_size{};  ///< Zeros unless the layout is fixed.
  bool edge_groups = false;      ///< Some groups may be smaller than the launch's group size.
  bool large_buffers = false;    ///< Some argument spans `large_buffer_bytes` or more.
  bool reversed_views = false;   ///< Some argument has `bytes_before`.
  bool constant_inputs = false;  ///< No parameter that is only read overlaps one that is written.
  bool private_accumulators = false;  ///< Each worker has its own table for every accumulator.
  bool streamed_outputs = false;      ///< Some parameter that is written is larger than the cache.
  bool unguarded = false;
  bool checked = false;  ///< The code reports to the checker: see `CheckSite`.

  friend bool operator==(const Variant&, const Variant&) = default;
};

struct Sizes {
  std::array<std::uint32_t, 3> groups;
  std::array<std::uint32_t, 3> group_size;
  std::array<std::uint32_t, 3> total_threads;
};

/// One for each parameter. Group memory and private accumulators point at the worker's own copy.
struct Buffer {
  void* data;
  std::uint64_t bytes;
  std::uint64_t bytes_before;  ///< Of a view with a negative stride.
};

/// Accesses that were out of range, and dropped.
struct Fault {
  std::uint64_t count;  ///< The other members describe the first.
  std::int64_t offset;  ///< In bytes from the array's data.
  std::uint32_t site;
  std::uint32_t thread_in_group;
  std::array<std::uint32_t, 3> group;
};

/// A write in the source. If its array is not certain, it has neither `parameter` nor `array`.
struct FaultSite {
  static constexpr std::uint32_t no_parameter = ~0U;

  std::string location;
  std::uint32_t parameter = no_parameter;
  std::string array{};  ///< A group array's name.
  std::uint64_t array_bytes = 0;
  std::uint64_t element_bytes = 0;
  bool is_read = false;  ///< Through an address that was read from memory, and is near no buffer.
};

struct Range {
  std::uint64_t start;
  std::uint64_t bytes;
};

/// What a kernel's code may ask of the runtime.
struct Host {
  /// `__cw_send`.
  std::int32_t (*send)(Host* self, std::uint32_t site, const std::uint64_t* words);
  /// The launch's buffer that `address` is in or close to. Zeros if there is none.
  Range (*buffer_near)(Host* self, std::uint64_t address, std::uint32_t for_writing);
  /// Called from a loop when `ScratchHeader::turns_left` runs out. It sets that again: to 1
  /// if the warp must end.
  void (*tick)(Host* self, std::uint32_t loop);
  void (*check)(Host* self, const CheckCall* call);
};

/// The start of a worker's scratch memory.
struct ScratchHeader {
  Fault fault;
  Host* host;
  std::uint32_t turns_left;  ///< Each turn of any loop takes one.
};

inline constexpr std::uint64_t scratch_alignment = 64;

/// Runs groups [first, first + count), numbered with x fastest. `scratch` is the worker's own.
using Entry = void (*)(const Sizes* sizes, const Buffer* buffers, void* scratch,
                       std::uint64_t first, std::uint64_t count);

/// The loader adds an address to the 64-bit word at `offset`.
struct Fixup {
  std::uint64_t offset = 0;
  std::string symbol;  ///< A function of the C or compiler runtime; empty for the image's start.
};

/// Linked, position-independent code and constants. It is never written once it is loaded.
struct Image {
  std::string bytes;  ///< To be copied to the start of a page.
  std::vector<Fixup> fixups;
  std::vector<FaultSite> fault_sites;
  std::vector<std::string> loop_locations;
  std::vector<CheckSite> check_sites;
  std::uint64_t entry_offset = 0;
  std::uint64_t scratch_bytes = 0;
  std::uint64_t stack_bytes = 0;   ///< The entry's frame, at most.
  std::uint32_t batch_groups = 1;  ///< Calls run best with a multiple of this many groups.
};

}  // namespace crosswarp::cpu
