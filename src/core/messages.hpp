// What running kernels send to the host: text, faults and launches. A message is a site's number
// and that site's fixed count of 64-bit words, so a back end need not know what either means.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace crosswarp {

enum class MessageKind : std::uint8_t {
  print,       ///< The sender, then a word for each argument.
  text,        ///< The sender, then 8 bytes of a string that its next `print` takes.
  failure,     ///< The sender.
  launch,      ///< A `LaunchWords`, then the arguments.
  bad_launch,  ///< The sender and a `LaunchWords`: an error that the thread never read.
};

/// An argument of `printf`, or of a launched kernel.
struct SentArgument {
  enum class Type : std::uint8_t { int32, int64, real, pointer, constant_text, sent_text, bytes };
  static constexpr std::uint32_t unknown_source = ~0U;

  Type type = Type::int32;
  std::uint32_t words = 1;
  std::uint32_t source = unknown_source;  ///< The sender's parameter that a pointer points into.
  std::string text{};                     ///< A `constant_text`.
};

struct MessageSite {
  MessageKind kind = MessageKind::print;
  std::uint32_t words = 0;
  std::string location{};
  std::string text{};  ///< The format or the failure. An empty format is sent as `text` instead.
  std::vector<SentArgument> arguments{};
  std::uint32_t child = 0;  ///< The launched kernel: 0 is the root, and n its `descendants[n - 1]`.
};

}  // namespace crosswarp
