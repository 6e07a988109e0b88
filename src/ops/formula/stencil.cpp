#include "ops/formula/stencil.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "ops/formula/promotion.hpp"
#include "runtime/arrays/convert.hpp"

namespace crosswarp::ops {
namespace {

std::string_view word_at(Tokens tokens, std::size_t at) {
  return at < tokens.size() ? tokens[at].text : "";
}

bool may_change(const UserCode& code, std::string_view name) {
  const Tokens tokens = code.tokens();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text != name) continue;
    if (is_one_of(word_at(tokens, at - 1), {"++", "--"})) return true;
    if (is_one_of(word_at(tokens, at + 1), {"++", "--"})) return true;
  }
  return code.assigns(name) || code.declares(name);
}

/// References, macros and functions that write to an argument can change a name unseen.
bool hides_changes(const UserCode& code) {
  const Tokens tokens = code.tokens();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool is_reference =
        word_at(tokens, at + 2) == "=" || is_one_of(word_at(tokens, at - 1), {"(", "=", ","});
    if (tokens[at].text == "&" && is_reference) return true;
  }
  return code.mentions("frexp") || !code.macro_tokens().empty();
}

std::vector<Tokens> arguments_of(Tokens group) {
  std::vector<Tokens> arguments;
  if (group.size() <= 2) return arguments;
  const Tokens inner = group.subspan(1, group.size() - 2);
  std::size_t start = 0;
  for (std::size_t at = 0; at < inner.size(); at = after_group(inner, at)) {
    if (inner[at].text != ",") continue;
    arguments.push_back(inner.subspan(start, at - start));
    start = at + 1;
  }
  arguments.push_back(inner.subspan(start));
  return arguments;
}

std::optional<int> decimal(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_octal = text.size() > 1 && text[0] == '0';
  if (error != std::errc() || end != text.data() + text.size() || is_octal) return std::nullopt;
  return value;
}

std::optional<Reach> reach_of(const UserCode& code, Tokens sum, std::span<const Operand> operands,
                              std::span<const std::string> indices) {
  Reach reach;
  if (sum.size() % 2 == 0) return std::nullopt;
  for (std::size_t at = 0; at < sum.size(); at += 2) {
    if (at > 0 && !is_one_of(sum[at - 1].text, {"+", "-"})) return std::nullopt;
    const int sign = word_at(sum, at - 1) == "-" ? -1 : 1;
    const std::string_view word = sum[at].text;
    const auto index = std::ranges::find(indices, word);
    const auto operand = std::ranges::find(operands, word, &Operand::name);
    const auto* number = operand == operands.end() ? nullptr : std::get_if<Scalar>(&operand->value);
    if (const std::optional<int> constant = decimal(word)) {
      reach.constant += std::int64_t{sign} * *constant;
    } else if (index != indices.end() && sign > 0 && !reach.index && !may_change(code, word)) {
      reach.index = index - indices.begin();
    } else if (number && kind_of(type_of(*number).dtype) == Kind::integer &&
               fits(*number, Dtype::int32) && !reach.number && !may_change(code, word)) {
      reach.number = operand - operands.begin();
      reach.sign = sign;
    } else {
      return std::nullopt;
    }
  }
  return reach;
}

bool has_read(Tokens tokens, std::string_view name) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text != name || is_one_of(word_at(tokens, at - 1), {".", "::"})) continue;
    const std::string_view next = word_at(tokens, at + 1);
    if (is_one_of(next, {"(", "["}) || (next == "." && word_at(tokens, at + 2) == "shape"))
      return true;
  }
  return false;
}

}  // namespace

bool is_read_by_index(const UserCode& code, std::string_view name) {
  return has_read(code.tokens(), name) || has_read(code.macro_tokens(), name);
}

std::optional<Stencil> stencil_of(const UserCode& code, const Operand& array,
                                  std::span<const Operand> operands,
                                  std::span<const std::string> indices) {
  const std::size_t rank = std::get<Array>(array.value).ndim();
  const Tokens tokens = code.tokens();
  Stencil stencil;
  bool is_regular = !hides_changes(code) && !indices.empty();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text != array.name || is_one_of(word_at(tokens, at - 1), {".", "::"})) continue;
    if (!is_one_of(word_at(tokens, at + 1), {"(", "["})) {
      is_regular &= word_at(tokens, at + 1) == ".";
      continue;
    }
    const Tokens group = tokens.subspan(at + 1, after_group(tokens, at + 1) - at - 1);
    const std::vector<Tokens> arguments = arguments_of(group);
    if (arguments.size() != rank && code.macro_tokens().empty() &&
        is_one_of(group.back().text, {")", "]"})) {
      code.fail_at(tokens[at],
                   fmt::format("'{}' has {} {}, so it takes as many indices, but got {}",
                               array.name, rank, rank == 1 ? "axis" : "axes", arguments.size()));
    }
    for (std::size_t axis = 0; axis < arguments.size(); ++axis) {
      const std::optional<Reach> reach = reach_of(code, arguments[axis], operands, indices);
      is_regular &= reach && axis < rank;
      if (reach) stencil.emplace_back(*reach).axis = axis;
    }
  }
  return is_regular ? std::optional(stencil) : std::nullopt;
}

std::int64_t offset_of(const Reach& reach, std::span<const Operand> operands) {
  std::int64_t number = 0;
  if (reach.number) {
    fill_elements(&number, Dtype::int64, 1, std::get<Scalar>(operands[*reach.number].value));
  }
  return reach.constant + reach.sign * number;
}

void Interior::keep_inside(const Stencil& stencil, const Shape& array,
                           std::span<const Operand> operands) {
  for (const Reach& reach : stencil) {
    const std::int64_t offset = offset_of(reach, operands);
    const std::int64_t length = array[reach.axis];
    if (reach.index) {
      const std::size_t axis = *reach.index;
      high[axis] = std::clamp<std::int64_t>(length - offset, 0, high[axis]);
      low[axis] = std::min(std::max(low[axis], -offset), high[axis]);
    } else if (offset < 0 || offset >= length) {
      high[0] = 0;
    }
  }
}

}  // namespace crosswarp::ops
