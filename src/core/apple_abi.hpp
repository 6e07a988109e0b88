// The contract between the source that Apple's compiler is given and the runtime that launches it.
// kernel_lib/apple/outbox.h must agree with the constants and layouts here.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/residency.hpp"
#include "core/source.hpp"

namespace crosswarp::apple {

inline constexpr std::uint32_t max_bindings = 31;

/// Where a parameter is bound. Buffers and group memory each have their own indices.
struct Slot {
  std::uint32_t index = 0;
  bool is_constant = false;  ///< It points into the `constant` address space.
  bool is_const = false;     ///< It is declared read-only.
};

struct Function {
  std::string name;         ///< As Apple's library knows it.
  std::vector<Slot> slots;  ///< One for each of the caller's parameters.
};

struct FunctionConstant {
  std::string name;
  std::uint32_t index = 0;
  Dtype dtype = Dtype::bool_;
  std::uint32_t components = 1;
};

/// One kernel, and those that it can launch, as a source that includes only Apple's headers.
struct Program {
  std::string text;
  LoweredKernel kernel;             ///< As Apple's compiler sees it: without `__CROSSWARP__`.
  std::vector<Function> functions;  ///< The kernel's, then one for each of its descendants.
  std::vector<FunctionConstant> constants;
  std::vector<Dependency> dependencies;
  /// If so, two more function constants take the low and high half of an `Outbox`'s GPU address.
  /// That lets any function print or launch, with no parameter added to it or to its callers.
  bool has_outbox = false;
  std::vector<std::string> variables{};  ///< If it is a translation, as in `Translation`.
};

inline constexpr std::uint32_t outbox_address_constant = 65534;

/// A kernel to dispatch as one group between a sender and the next kernel.
inline constexpr const char* next_sender_function = "crosswarp_next_sender";

/// A message's first word is `kind | words << 32`, and its second the sending thread's number.
enum class Message : std::uint8_t {
  print,        ///< A count; each argument's type and value; then the format and each `%s`.
  failure,      ///< Its text.
  launch,       ///< A target, a `LaunchWords`, then the arguments.
  bad_launch,   ///< A target and a `LaunchWords`.
  error_read,   ///< The thread has seen that its launch failed.
  next_sender,  ///< The messages that follow are another launch's.
};

/// The first word of a launch.
struct Target {
  std::uint16_t member;
  std::uint16_t counts_groups;
  std::uint32_t line;
};

struct Outbox {
  static constexpr std::uint32_t max_members = 1024;
  static constexpr std::uint32_t error_slots = 1 << 18;
  static constexpr std::uint32_t capacity = 1 << 23;

  struct Header {
    std::uint32_t reserved = 0;     ///< Words asked for so far.
    std::uint32_t kept = capacity;  ///< Where the first message that did not fit would start.
    std::uint32_t dropped = 0;
    std::uint32_t streams = 0;
    std::uint32_t has_errors = 0;
    std::uint32_t lost_errors = 0;
  };

  Header header;
  std::array<Residency, max_members> residency;
  std::array<std::uint32_t, 2UL * error_slots> errors;  ///< A hash table of threads' last errors.
  std::array<std::uint64_t, capacity> words;
};

static_assert(sizeof(Residency) == 40 * sizeof(std::uint32_t));

}  // namespace crosswarp::apple
