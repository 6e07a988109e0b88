#include "compiler/translate/instantiations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

namespace crosswarp::translation {
namespace {

using namespace front;
using cuda::Declaration;

struct Guess {
  const char* type;
  const char* number;
};
constexpr Guess guesses[] = {{"float", "32"}, {"int", "32"}, {"float", "4"}, {"int", "4"}};

// The index after the `>` that matches the `<` at `open`; 0 if there is none.
std::size_t after_arguments(TokenSpan tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); at = after_group(tokens, at)) {
    if (tokens[at].isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::r_paren)) break;
    depth += angle_depth_change(tokens[at]);
    if (depth <= 0) return depth == 0 ? at + 1 : 0;
  }
  return 0;
}

std::vector<TokenSpan> template_parameters(TokenSpan tokens) {
  std::vector<TokenSpan> parameters;
  const std::size_t end = after_arguments(tokens, 1);
  int depth = 0;
  for (std::size_t start = 2, at = 2; at < end; at = after_group(tokens, at)) {
    depth += angle_depth_change(tokens[at]);
    if (at + 1 != end && (depth != 0 || tokens[at].isNot(tok::comma))) continue;
    parameters.push_back(tokens.slice(start, at - start));
    start = at + 1;
  }
  return parameters;
}

std::string guessed_name(const Declaration& kernel, Guess guess, const char* truth) {
  std::vector<std::string> arguments;
  for (const TokenSpan parameter : template_parameters(kernel.tokens)) {
    const auto has = [&](auto... kinds) {
      return llvm::any_of(parameter, [&](const Token& each) { return (each.is(kinds) || ...); });
    };
    if (parameter.empty() || has(tok::equal)) break;
    if (parameter.front().isOneOf(tok::kw_class, tok::kw_typename)) {
      arguments.emplace_back(guess.type);
    } else if (has(tok::kw_bool)) {
      arguments.emplace_back(truth);
    } else if (has(tok::kw_int, tok::kw_unsigned, tok::kw_long, tok::kw_short) ||
               word_of(parameter.front()).ends_with("_t") || word_of(parameter.front()) == "uint") {
      arguments.emplace_back(guess.number);
    } else {
      arguments.push_back(fmt::format("static_cast<{}>(0)", text_of(parameter.drop_back())));
    }
  }
  return fmt::format("{}<{}>", kernel.name, fmt::join(arguments, ", "));
}

}  // namespace

std::vector<Instantiation> likely_instantiations(const std::vector<Declaration>& declarations) {
  std::vector<Instantiation> found;
  std::set<std::string> seen;
  const auto add = [&](std::string name, const Declaration& kernel, unsigned guess) {
    if (seen.insert(name).second) found.push_back({std::move(name), kernel.name, guess});
  };
  for (const Declaration& kernel : declarations) {
    if (kernel.kind != Declaration::Kind::kernel_template || !kernel.outline.has_body()) continue;
    for (const Declaration& user : declarations) {
      if (user.kind != Declaration::Kind::other) continue;
      const TokenSpan tokens = user.tokens;
      for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        if (word_of(tokens[at]) != kernel.outline.word || tokens[at + 1].isNot(tok::less)) continue;
        if (const std::size_t end = after_arguments(tokens, at + 1)) {
          add(kernel.name + text_of(tokens.slice(at + 1, end - at - 1)), kernel, 0);
        }
      }
    }
    for (const auto [number, guess] : llvm::enumerate(guesses)) {
      for (const char* truth : {"true", "false"}) {
        add(guessed_name(kernel, guess, truth), kernel, number + 1);
      }
    }
  }
  return found;
}

void add_instantiations(const std::vector<Instantiation>& requests,
                        const std::vector<Kernel>& results, std::vector<Kernel>& kernels) {
  std::map<std::string, unsigned> chosen;
  for (const Kernel& kernel : kernels) chosen[kernel.name.substr(0, kernel.name.find('<'))] = 0;
  for (const auto [request, result] : llvm::zip(requests, results)) {
    if (!request.pattern.empty()) {
      if (!result.function) continue;
      if (chosen.try_emplace(request.pattern, request.guess).first->second != request.guess)
        continue;
    }
    const auto* function = result.function;
    if (function && llvm::any_of(kernels, [&](auto& old) { return old.function == function; }))
      continue;
    kernels.push_back(result);
    kernels.back().is_example = request.guess != 0;
  }
  for (const auto [request, result] : llvm::zip(requests, results)) {
    if (request.guess == 0 || !chosen.try_emplace(request.pattern).second) continue;
    kernels.push_back(result);
    kernels.back().error += fmt::format(
        "\n  hint: '{0}' is a template, and was tried as {1}; name it with arguments "
        "that suit it",
        request.pattern, request.name);
  }
}

}  // namespace crosswarp::translation
