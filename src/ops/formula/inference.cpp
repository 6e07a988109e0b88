#include "ops/formula/inference.hpp"

#include <algorithm>
#include <optional>

#include "ops/formula/functions.hpp"
#include "ops/generated_kernel.hpp"

namespace crosswarp::ops {
namespace {

constexpr int max_depth = 500;
constexpr ValueType truth{Dtype::bool_, Strength::metal};
constexpr ValueType metal_int{Dtype::int32, Strength::metal};
constexpr int assignment_level = 1;
constexpr int choice_level = 2;

/// Of a binary operator; 0 for any other token.
int precedence(std::string_view word) {
  constexpr std::string_view levels[] = {" = += -= *= /= %= &= |= ^= <<= >>= ",
                                         " ? ",
                                         " || or ",
                                         " && and ",
                                         " | ",
                                         " ^ ",
                                         " & ",
                                         " == != ",
                                         " < <= > >= ",
                                         " << >> ",
                                         " + - ",
                                         " * / % "};
  const auto* found = std::ranges::find_if(levels, [&](auto level) { return lists(level, word); });
  return found == std::end(levels) ? 0 : static_cast<int>(found - levels) + 1;
}

/// A vector or a matrix counts as its components' type.
std::optional<Dtype> dtype_spelled(std::string_view word) {
  if (word.starts_with("packed_")) word.remove_prefix(7);
  if (word == "char" || word == "signed") return word == "char" ? Dtype::int8 : Dtype::int32;
  if (word == "unsigned" || word == "size_t")
    return word == "size_t" ? Dtype::uint64 : Dtype::uint32;
  const std::string_view scalar = word.substr(0, word.find_first_of("234"));
  const bool is_shaped = word.find_first_not_of("234x", scalar.size()) == word.npos;
  for (int code = 0; code <= static_cast<int>(Dtype::complex64); ++code) {
    const auto dtype = static_cast<Dtype>(code);
    if (is_shaped && scalar == metal_type(dtype)) return dtype;
    if (word.ends_with("_t") && word.substr(0, word.size() - 2) == name_of(dtype)) return dtype;
  }
  return std::nullopt;
}

ValueType type_of_literal(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (text.find_first_of(is_hex ? "pP" : ".eEfFhH") != text.npos) {
    return {text.find_last_of("fFhH") == text.size() - 1 ? Dtype::float32 : Dtype::float64};
  }
  if (text.find_first_of("uU") == text.npos) return {Dtype::int64};
  return {text.find_first_of("lL") == text.npos ? Dtype::uint32 : Dtype::uint64};
}

ValueType type_of_constant(std::string_view name) {
  if (name == "true" || name == "false") return {Dtype::bool_};
  const bool is_real = name.starts_with("M_") || name.starts_with("FLT_") ||
                       name.starts_with("HALF_") || name.starts_with("HUGE_VAL") ||
                       lists(" INFINITY NAN MAXFLOAT MAXHALF ", name);
  if (!is_real) return {Dtype::int64};
  return {lists(" M_PI M_E ", name) ? Dtype::float64 : Dtype::float32};
}

ValueType as_real(ValueType type) {
  if (kind_of(type.dtype) >= Kind::real) return type;
  if (type.strength == Strength::array) return {real_for(type.dtype), type.strength};
  return {Dtype::float64};
}

class TypeReader {
 public:
  TypeReader(const UserCode& code, Scope scope)
      : code_(code), tokens_(code.tokens()), scope_(std::move(scope)) {}

  Inference read() {
    const Token* last = code_.last_expression().data();
    const bool sets_out = scope_.sets_out;
    while (at_ < tokens_.size()) {
      const std::size_t start = at_;
      if (sets_out ? peek() == "out" && precedence(peek(1)) == assignment_level
                   : peek() == "return") {
        at_ += sets_out ? 2 : 1;
        yield(expression());
      } else if (!sets_out && &tokens_[at_] == last) {
        yield(expression());
      } else if (tokens_[at_].kind != Token::Kind::name ||
                 lists(" if else for while do switch case const constexpr thread ", peek())) {
        ++at_;
      } else if (!declaration()) {
        expression();
      }
      // Broken text must get as far as the compiler, which says what is wrong with it.
      at_ = std::max(at_, start + 1);
    }
    return found_;
  }

 private:
  struct Value : ValueType {
    std::string_view name{};  ///< If it is nothing but a name.
  };

  std::string_view peek(std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead].text : "";
  }
  bool take(std::string_view word) {
    if (peek() != word) return false;
    ++at_;
    return true;
  }

  void yield(ValueType value) {
    found_.value = promote(found_.value, value);
    if (scope_.sets_out) scope_.values["out"] = found_.value;
  }

  /// Passes a type's name, if one comes next.
  std::optional<ValueType> type_name() {
    if (scope_.values.contains(peek())) return std::nullopt;
    if (take("T")) return noted(scope_.common);
    std::optional<Dtype> dtype = dtype_spelled(peek());
    if (!dtype) return std::nullopt;
    const bool is_unsigned = peek() == "unsigned";
    for (++at_; lists(" char short int long ", peek()); ++at_) {
      if (peek() != "int") dtype = dtype_spelled((is_unsigned ? "u" : "") + std::string(peek()));
    }
    return noted({*dtype, Strength::metal});
  }

  bool declaration() {
    const std::size_t start = at_;
    const std::optional<ValueType> type = type_name();
    if (!type && !take("auto")) return false;
    take("const");
    take("&");
    if (at_ >= tokens_.size() || tokens_[at_].kind != Token::Kind::name) {
      at_ = start;
      return false;
    }
    do {
      const std::string_view name = peek();
      for (++at_; is_one_of(peek(), {"[", "(", "{"});) at_ = after_group(tokens_, at_);
      const ValueType initial = take("=") ? expression() : Value{};
      scope_.values[name] = type.value_or(initial);
    } while (take(","));
    return true;
  }

  ValueType noted(ValueType type) {
    found_.needs_double |= type.dtype == Dtype::float64 && type.strength != Strength::weak;
    return type;
  }

  ValueType common(ValueType a, ValueType b) {
    const ValueType type = noted(promote(a, b));
    found_.mixes_uint64 |= kind_of(type.dtype) > std::max(kind_of(a.dtype), kind_of(b.dtype));
    return type;
  }

  Value arithmetic(const Value& a, const Value& b) {
    const ValueType type = common(a, b);
    for (const Value& side : {a, b}) {
      if (type.strength == Strength::array && side.strength == Strength::weak) {
        found_.added_numbers.push_back(side.name);
      }
    }
    return {type};
  }

  Value expression(int lowest = assignment_level) {
    if (++depth_ > max_depth) code_.fail_at(tokens_[0], "the expression is nested too deeply");
    Value left = unary();
    for (int level = 0; (level = precedence(peek())) >= lowest;) {
      const std::string_view word = tokens_[at_++].text;
      const Value right = expression(level <= choice_level ? assignment_level : level + 1);
      if (level == choice_level) {
        take(":");
        left = arithmetic(right, expression());
      } else if (lists(" || or && and ", word)) {
        left = {truth};
      } else if (lists(" == != < <= > >= ", word)) {
        left = {{Dtype::bool_, common(left, right).strength}};
      } else if (level == assignment_level) {
        common(left, right);
      } else {
        left = arithmetic(left, right);
        if (left.dtype == Dtype::bool_ && !lists(" + * & | ^ ", word)) left = {metal_int};
      }
    }
    --depth_;
    return left;
  }

  Value unary() {
    const std::string_view word = peek();
    if (!lists(" ! not - + ~ ++ -- * & ", word)) return postfix(primary());
    ++at_;
    const ValueType type = operand();
    if (word == "!" || word == "not") return {{Dtype::bool_, type.strength}};
    return {type.dtype == Dtype::bool_ && word != "~" ? metal_int : type};
  }

  /// Of a unary operator or a cast.
  Value operand() { return expression(precedence("*") + 1); }

  /// The values between the brackets that come next.
  std::vector<ValueType> arguments() {
    const std::size_t end = after_group(tokens_, at_);
    std::vector<ValueType> values;
    for (++at_; at_ + 1 < end; ++at_) values.push_back(expression());
    // Broken text may have led past the end. Reading that again would take exponential time.
    at_ = std::max(at_, end);
    return values;
  }

  Value primary() {
    if (at_ >= tokens_.size() || is_one_of(peek(), {";", ")", "]", "}", ","})) return {};
    if (is_one_of(peek(), {"(", "{"})) return bracketed();
    if (peek() == "[") return lambda();
    while (peek(1) == "::" && !scope_.values.contains(peek())) at_ += 2;
    if (at_ >= tokens_.size()) return {};
    if (const std::optional<ValueType> type = type_name()) return {*type};
    const Token& token = tokens_[at_++];
    if (token.kind == Token::Kind::number) return {type_of_literal(token.text)};
    const auto known = scope_.values.find(token.text);
    if (known != scope_.values.end() && (peek() != "(" || scope_.readers.contains(token.text))) {
      return {noted(known->second), token.text};
    }
    if (peek() == "(") return {noted(call(token.text))};
    return {template_argument().value_or(type_of_constant(token.text))};
  }

  Value bracketed() {
    const std::size_t start = at_++;
    if (const std::optional<ValueType> cast = type_name(); cast && take(")")) {
      operand();
      return {*cast};
    }
    at_ = start;
    const std::vector<ValueType> values = arguments();
    return {values.empty() ? ValueType() : values.back()};
  }

  Value lambda() {
    while (at_ < tokens_.size() && peek() != "{") at_ = after_group(tokens_, at_);
    at_ = after_group(tokens_, at_);
    return {scope_.common};
  }

  /// As in `static_cast<T>` and `numeric_limits<T>`.
  std::optional<ValueType> template_argument() {
    if (!take("<")) return std::nullopt;
    const std::optional<ValueType> type = type_name();
    if (!type) --at_;
    while (type && at_ < tokens_.size() && !take(">")) ++at_;
    return type;
  }

  ValueType call(std::string_view function) {
    const std::vector<ValueType> values = arguments();
    const Gives gives = what_it_gives(function);
    // Nothing is known of a macro or a lambda, which may use any operand.
    ValueType type = is_function(function) ? ValueType() : scope_.common;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const bool is_left_out = (gives == Gives::choice && i == 0) ||
                               (gives == Gives::first && i > 0) ||
                               (gives == Gives::selection && i + 1 == values.size());
      if (!is_left_out) type = common(type, values[i]);
    }
    if (function == "ilogb" || function == "sizeof") return metal_int;
    if (function == "true_divide" && kind_of(type.dtype) < Kind::real) type.dtype = Dtype::float64;
    if (gives == Gives::truth) return {Dtype::bool_, type.strength};
    if (gives == Gives::magnitude && type.dtype == Dtype::complex64)
      return {Dtype::float32, type.strength};
    return gives == Gives::real || gives == Gives::first ? as_real(type) : type;
  }

  Value postfix(Value value) {
    for (;;) {
      if (is_one_of(peek(), {"(", "[", "{"})) {
        arguments();
      } else if (take(".") || take("::")) {
        if (peek() == "shape") value = {metal_int};
        if (value.dtype == Dtype::complex64) value.dtype = Dtype::float32;
        ++at_;
      } else if (!take("++") && !take("--")) {
        return value;
      }
    }
  }

  const UserCode& code_;
  Tokens tokens_;
  Scope scope_;
  std::size_t at_ = 0;
  int depth_ = 0;
  Inference found_;
};

}  // namespace

Inference infer(const UserCode& code, Scope scope) {
  return TypeReader(code, std::move(scope)).read();
}

}  // namespace crosswarp::ops
