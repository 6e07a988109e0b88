#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/StringSwitch.h>

#include "compiler/metal/strict/findings.hpp"
#include "compiler/metal/strict/strict.hpp"

namespace crosswarp::metal::strict {
namespace {

// What to write in place of a keyword that Metal lacks; null for any other word.
const char* remedy_for_keyword(llvm::StringRef word) {
  return llvm::StringSwitch<const char*>(word)
      .Cases({"double", "__float128", "_Complex"}, "use float")
      .Cases({"_Float16", "__fp16"}, "use half")
      .Case("__bf16", "use bfloat")
      .Cases({"__int128", "_BitInt", "wchar_t"}, "use an integer type of at most 64 bits")
      .Case("goto", "use a loop, `break` or a function that returns early")
      .Case("new", "use a local array, threadgroup memory or a buffer")
      .Case("virtual", "use a template or a `switch`")
      .Cases({"dynamic_cast", "typeid"}, "keep a tag in the object, and `switch` on it")
      .Cases({"try", "catch", "throw"}, "return a status, or write one to a buffer")
      .Cases({"register", "thread_local", "_Thread_local", "__thread"}, "leave the word out")
      .Cases({"concept", "requires"}, "use metal::enable_if_t or static_assert")
      .Cases({"consteval", "constinit"}, "use constexpr")
      .Case("_Atomic", "use metal::atomic")
      .Cases({"__declspec", "__typeof_unqual__"}, "use standard C++17")
      .Default(nullptr);
}

// Names that only our library has. A source may still declare them for itself.
bool is_our_intrinsic(const Token& token) {
  return word_of(token).starts_with_insensitive("__cw_") && token.getIdentifierInfo()->isFromAST();
}

bool is_clangs_builtin(const Token& token) {
  const llvm::StringRef word = word_of(token);
  // Shipped kernels use the likes of these, which need no support from a GPU.
  if (llvm::is_contained({"__builtin_assume", "__builtin_clz", "__builtin_ctz", "__builtin_expect",
                          "__builtin_offsetof", "__builtin_popcount", "__builtin_unreachable"},
                         word)) {
    return false;
  }
  // Apple's library has traits whose names start with `__is_valid`.
  return word.starts_with("__builtin_") ||
         (word.starts_with("__is_") && !word.starts_with("__is_valid")) ||
         (word.starts_with("__") && token.getIdentifierInfo()->getBuiltinID() != 0);
}

std::optional<std::string> refusal_at(TokenSpan tokens, std::size_t at) {
  const Token& token = tokens[at];
  const Token& before = token_at(tokens, at - 1);
  const llvm::StringRef word = word_of(token);
  if (const char* remedy = remedy_for_keyword(word)) {
    return fmt::format("Metal has no '{}'; {}", word.str(), remedy);
  }
  if (token.is(tok::kw_long) &&
      (token_at(tokens, at + 1).is(tok::kw_long) ||
       (token_at(tokens, at + 1).isOneOf(tok::kw_unsigned, tok::kw_signed, tok::kw_int) &&
        token_at(tokens, at + 2).is(tok::kw_long)))) {
    return "Metal has no 'long long'; use long or ulong, which have 64 bits";
  }
  if (token.is(tok::kw_delete) && before.isNot(tok::equal)) {
    return "Metal has no 'delete' operator; use a local array, threadgroup memory or a buffer";
  }
  if (is_our_intrinsic(token)) {
    return fmt::format(
        "'{}' is Crosswarp's own; use Metal's library, or put it under "
        "`#ifdef __CROSSWARP__`",
        word.str());
  }
  if (is_clangs_builtin(token)) {
    return fmt::format("'{}' is Clang's, not Metal's; use a function or trait of <metal_stdlib>",
                       word.str());
  }
  if (word == "initializer_list" && word_of(token_at(tokens, at - 2)) == "std") {
    return "Metal has no C++ standard library; use metal::initializer_list";
  }
  return std::nullopt;
}

bool is_apples_header(llvm::StringRef name) {
  return name.starts_with("metal_") || name.starts_with("simd/") ||
         name.starts_with("MetalPerformancePrimitives/");
}

}  // namespace

void check_words(const ClangRun& clang, TokenSpan tokens) {
  Findings findings(clang);
  const clang::SourceManager& sources = clang.sources();
  for (const Remark& header : clang.library_includes()) {
    if (is_apples_header(header.text) || header.text == mlx_prelude) continue;
    findings.refuse(header.where, fmt::format("<{}> is Crosswarp's own header; use <metal_stdlib>, "
                                              "or put it under `#ifdef __CROSSWARP__`",
                                              header.text));
  }
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::optional<std::string> refusal = refusal_at(tokens, at);
    const clang::SourceLocation where = tokens[at].getLocation();
    if (refusal && !is_in_library(sources, sources.getSpellingLoc(where))) {
      findings.refuse(where, *refusal);
    }
  }
  findings.throw_any();
}

}  // namespace crosswarp::metal::strict
