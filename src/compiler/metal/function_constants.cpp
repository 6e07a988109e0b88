#include "compiler/metal/function_constants.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "crosswarp/error.hpp"

namespace crosswarp::metal {
namespace {

std::optional<unsigned> index_in(llvm::StringRef key) {
  unsigned index = 0;
  return key.getAsInteger(10, index) ? std::nullopt : std::optional(index);
}

struct Literal {
  std::string code;
  std::string for_people;
};

Literal literal_for(bool value) { return {fmt::to_string(value), fmt::to_string(value)}; }
Literal literal_for(std::int64_t value) {
  return {fmt::format("long({}ul)", static_cast<std::uint64_t>(value)), fmt::to_string(value)};
}
Literal literal_for(std::uint64_t value) {
  return {fmt::format("{}ul", value), fmt::to_string(value)};
}
Literal literal_for(double value) {
  return {fmt::format("__builtin_bit_cast(double, {}ul)", std::bit_cast<std::uint64_t>(value)),
          fmt::to_string(value)};
}
Literal literal_for(std::complex<double>) { return {"nullptr", "a complex number"}; }

}  // namespace

FunctionConstants::FunctionConstants(const std::map<std::string, Scalar>& given, TokenSpan file)
    : given_(given) {
  for (std::size_t at = 0; at + 1 < file.size(); ++at) {
    if (word_of(file[at]) == "is_function_constant_defined") {
      optional_.insert(word_of(token_at(file, after_group(file, at + 1) - 2)));
    }
  }
}

void FunctionConstants::define(const Declaration& declaration, TokenWriter& out,
                               llvm::function_ref<void(TokenSpan)> write) {
  const Token* name_token = &declaration.tokens.front();
  for (const std::size_t at : declaration.head()) {
    if (declaration.tokens[at].is(tok::identifier)) name_token = &declaration.tokens[at];
  }
  const std::string name = word_of(*name_token).str();
  const std::string index = text_of(declaration.attribute("function_constant")->arguments);
  const std::string type = fmt::format("::metal::__cw_plain<decltype({})>", name);
  declared_.push_back(name);

  std::string is_defined = "false";
  std::string value = type + "()";
  std::string checks;
  for (const auto& [key, scalar] : given_) {
    const std::optional<unsigned> given_index = index_in(key);
    if (key != name && !given_index) continue;
    const std::string matches =
        key == name ? "true" : fmt::format("({}) == {}", index, *given_index);
    const Literal literal = std::visit([](auto held) { return literal_for(held); }, scalar.value());
    is_defined += " || " + matches;
    value =
        fmt::format("{} ? ::__cw_constant_value<{}>({}) : {}", matches, type, literal.code, value);
    checks += fmt::format(
        "static_assert(bool(!({}) || ::__cw_constant_fits<{}>({})), \"function constant '{}' was "
        "given {}, which its type cannot hold\");",
        matches, type, literal.code, name, literal.for_people);
  }

  const clang::SourceLocation where = name_token->getLocation();
  out.write(fmt::format("constexpr bool {}{} = {};", defined_prefix, name, is_defined), where);
  out.write(fmt::format("constexpr __attribute__((annotate(\"{}\", {} || {})))",
                        usable_constant_annotation, is_defined, optional_.contains(name)),
            where);
  write(declaration.tokens.drop_back());
  out.write(fmt::format("= {}; {}", value, checks), where);
}

void FunctionConstants::write_is_defined(TokenSpan argument, TokenWriter& out) const {
  for (std::size_t at = 0; at < argument.size(); ++at) {
    const Token& token = argument[at];
    if (at + 2 == argument.size() && llvm::is_contained(declared_, word_of(token))) {
      out.write(defined_prefix + word_of(token).str(), token.getLocation());
    } else if (at + 2 == argument.size()) {
      out.write("::__cw_not_a_function_constant(" + word_of(token).str() + ")",
                token.getLocation());
    } else {
      out.write(token);
    }
  }
}

void FunctionConstants::check_names(const std::string& source_name) const {
  for (const auto& [key, value] : given_) {
    if (index_in(key) || llvm::is_contained(declared_, key)) continue;
    throw CompileError(fmt::format(
        "{}: error: a value was given for '{}', but no function constant has that name; {}",
        source_name, key,
        declared_.empty() ? "the source declares none"
                          : fmt::format("the source declares {}", fmt::join(declared_, ", "))));
  }
}

}  // namespace crosswarp::metal
