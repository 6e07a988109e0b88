#pragma once

#include <algorithm>
#include <cctype>

#include "nvidia/simulator/simulator.hpp"

namespace crosswarp::simulator {

/// PTX as words, strings and single marks, without its comments.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { take(); }

  /// Empty at the end.
  std::string_view peek() const { return next_; }
  std::uint32_t line() const { return line_; }

  std::string_view take() {
    const std::string_view taken = next_;
    line_ = next_line_;
    skip_space();
    const auto in_word = [](unsigned char c) {
      return std::isalnum(c) || c == '_' || c == '$' || c == '%' || c == '.';
    };
    std::size_t length = std::ranges::find_if_not(rest_, in_word) - rest_.begin();
    if (rest_.starts_with('"')) length = rest_.find('"', 1) + 1;
    next_ = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(next_.size());
    return taken;
  }

  std::string_view take_any() {
    if (next_.empty()) fail("the text ends early");
    return take();
  }

  bool accept(std::string_view token) { return next_ == token && !take().empty(); }

  void expect(std::string_view token) {
    if (!accept(token))
      fail("expected '" + std::string(token) + "' at '" + std::string(next_) + "'");
  }

  [[noreturn]] void fail(const std::string& message) const {
    throw Error(Error::Kind::invalid_ptx, "PTX line " + std::to_string(line_) + ": " + message);
  }

 private:
  void skip_space() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (std::isspace(static_cast<unsigned char>(rest_.front()))) {
        next_line_ += rest_.front() == '\n';
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  std::string_view rest_;
  std::string_view next_;
  std::uint32_t line_ = 1;
  std::uint32_t next_line_ = 1;
};

}  // namespace crosswarp::simulator
