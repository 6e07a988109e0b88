#include "compiler/metal/dialect.hpp"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/DiagnosticSema.h>

namespace crosswarp::metal {
namespace {

std::vector<Wrapping> remedies_for(const clang::Diagnostic& diagnostic) {
  llvm::SmallString<128> buffer;
  diagnostic.FormatDiagnostic(buffer);
  const llvm::StringRef text = buffer;
  const auto operands = diagnostic.getRanges();
  // C++ has no cast between half and bfloat.
  if (diagnostic.getID() == clang::diag::err_bad_cxx_cast_generic && text.contains("_Float16'") &&
      text.contains("__bf16'")) {
    return {{operands.back().getAsRange(), "::__cw_widen("}};
  }
  // Nor can `?:` choose between objects of one class in different address spaces, or between a
  // packed vector and a plain one.
  if (diagnostic.getID() == clang::diag::err_typecheck_cond_incompatible_operands &&
      operands.size() == 2 &&
      (text.contains("__global") || text.contains("__constant") || text.contains("__local") ||
       text.contains("packed_"))) {
    return {{operands[0].getAsRange(), "::__cw_copy("}, {operands[1].getAsRange(), "::__cw_copy("}};
  }
  return {};
}

}  // namespace

Dialect dialect() {
  return {.name = "metal",
          .arguments = {"-xc++", "-ferror-limit", "200"},
          .include_folders = {"metal"},
          .wording = {in_metal_words, remedies_for}};
}

std::string in_metal_words(std::string text) {
  constexpr std::pair<std::string_view, std::string_view> words[] = {
      {" (aka '_Float16')", ""},  {" (aka '__bf16')", ""},          {"_Float16", "half"},
      {"__bf16", "bfloat"},       {"const __constant", "constant"}, {"__constant", "constant"},
      {"__global", "device"},     {"const CLconstant", "constant"}, {"CLglobal", "device"},
      {"CLlocal", "threadgroup"}, {"__local", "threadgroup"},       {" __restrict", ""}};
  for (const auto& [theirs, ours] : words) {
    for (std::size_t at = text.find(theirs); at != std::string::npos; at = text.find(theirs, at)) {
      const std::size_t end = at + theirs.size();
      const bool ends_word = !clang::isAsciiIdentifierContinue(text[end]);
      if (ends_word) text.replace(at, theirs.size(), ours);
      at += ends_word ? ours.size() : theirs.size();
    }
  }
  return text;
}

}  // namespace crosswarp::metal
