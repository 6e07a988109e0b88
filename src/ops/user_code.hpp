// A user's expression or statement block, and how it is placed in a generated kernel.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/export.hpp"

namespace crosswarp::ops {

struct Token {
  enum class Kind : std::uint8_t { name, number, other };

  std::string_view text;
  Kind kind = Kind::other;
};

using Tokens = std::span<const Token>;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

/// The position after the token at `at` or, if that opens a bracket, after the closing one.
std::size_t after_group(Tokens tokens, std::size_t at);

/// It refers to the text, which must outlive it. Exported for the image library alone.
class CROSSWARP_API UserCode {
 public:
  /// Messages call the text "<expression>". Throws CompileError if it is blank.
  explicit UserCode(std::string_view text);

  /// Without comments and preprocessor lines.
  Tokens tokens() const { return tokens_; }

  /// Those of the preprocessor lines.
  Tokens macro_tokens() const { return macro_tokens_; }

  /// In a macro too.
  bool mentions(std::string_view name) const;
  bool calls(std::string_view name) const;

  /// Whether the text has `name = `, `name.part += ` or the like.
  bool assigns(std::string_view name) const;

  /// Whether a type, or some other word, comes right before the name.
  bool declares(std::string_view name) const;

  /// Throws a CompileError that points at one of `tokens`.
  [[noreturn]] void fail_at(const Token& token, std::string_view message) const;

  /// The expression that the text is or ends with. Empty if it ends with another statement.
  Tokens last_expression() const;

  /// `head { start text ending }`, in which errors have the lines and columns of the user's text.
  /// Unless there is an `ending`, `last_expression` is returned.
  ///
  /// `names` are those that `head` declares. Each hides a macro of its name, may be a word that
  /// only Metal reserves, such as `kernel`.
  /// A hidden macro stays undefined afterwards.
  std::string function(std::string_view head, std::span<const std::string> names,
                       std::string_view ending = "", std::string_view start = "") const;

  /// The text with `name(i, j)` for `name[i, j]`, where C++ before 23 would see a comma operator.
  std::string with_calls_for_subscripts(const std::set<std::string_view>& arrays) const;

 private:
  struct Place {
    std::ptrdiff_t line, indent;
    std::string_view text;  ///< The whole line.
  };

  Place place_of(const Token& token) const;
  std::string body(bool returns_last) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<Token> macro_tokens_;
};

/// Throws LaunchError, starting with `operation`, unless the names are distinct identifiers that
/// `UserCode::function` can declare.
CROSSWARP_API void check_names(std::string_view operation, std::span<const std::string> names);

}  // namespace crosswarp::ops
