// The grammar of printf's formats, which the compiler checks and the host carries out.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/messages.hpp"

namespace crosswarp {

/// Plain text, then at most one conversion.
struct FormatPiece {
  static constexpr int absent = -1;
  static constexpr int from_argument = -2;
  static constexpr int max_number = 1 << 20;

  std::string_view text{};
  std::string_view written{};  ///< The conversion as the user wrote it; empty for none.
  std::string_view flags{};
  std::string_view length{};
  int width = absent;
  int precision = absent;
  char letter = 0;

  /// A `*` takes an argument before the value does.
  std::size_t arguments() const {
    return letter == 0 ? 0 : 1 + (width == from_argument) + (precision == from_argument);
  }
  bool is_integer() const { return std::string_view("diuoxXc").find(letter) != std::string::npos; }
  bool is_long() const { return letter != 'c' && !length.empty() && length.front() != 'h'; }
};

struct Format {
  std::vector<FormatPiece> pieces;  ///< They point into the text that was parsed.
  std::string error;                ///< Empty if the format is valid.
};

Format parse_format(std::string_view text);

/// Real kernels often have `%d` for a size_t on a path that never runs, which should still compile.
enum class IntegerWidths : std::uint8_t { ignored, checked };

/// Why the format is invalid or does not fit the arguments. As in C, spare arguments are ignored.
std::optional<std::string> misfit(const Format& format, std::span<const SentArgument> arguments,
                                  IntegerWidths widths);

}  // namespace crosswarp
