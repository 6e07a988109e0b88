#include "compiler/metal/strict/findings.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Regex.h>

#include "compiler/front/parameters.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::metal::strict {
namespace {

std::map<unsigned, bool> internals_pragmas(llvm::StringRef text) {
  const llvm::Regex pragma(
      "^[ \t]*#[ \t]*pragma[ \t]+METAL[ \t]+internals[ \t]*:[ \t]*(en|dis)able",
      llvm::Regex::Newline);
  std::map<unsigned, bool> states{{0, false}};
  llvm::SmallVector<llvm::StringRef, 2> match;
  for (llvm::StringRef rest = text; rest.contains("internals") && pragma.match(rest, &match);) {
    const auto end = static_cast<unsigned>(match[0].end() - text.begin());
    states[end] = match[1] == "en";
    rest = text.drop_front(end);
  }
  return states;
}

}  // namespace

Findings::Findings(const ClangRun& clang) : clang(clang) {
  for (const Remark& header : clang.library_includes()) {
    has_mlx_prelude |= header.text == mlx_prelude;
    has_metal_header |=
        has_mlx_prelude || header.text.starts_with("metal_") || header.text.starts_with("simd/");
  }
}

bool Findings::is_in_internals(clang::SourceLocation where) {
  const auto [file, offset] = clang.sources().getDecomposedExpansionLoc(where);
  std::map<unsigned, bool>& states = internals_[file];
  if (states.empty()) states = internals_pragmas(clang.sources().getBufferData(file));
  return std::prev(states.upper_bound(offset))->second;
}

void Findings::refuse(clang::SourceLocation where, const std::string& message) {
  if (where.isInvalid() || is_in_library(clang.sources(), where) || is_in_internals(where) ||
      !refused_.insert(where).second) {
    return;
  }
  problems_.push_back({{where, message + " [strict]"}, {instances.rbegin(), instances.rend()}});
}

void Findings::throw_any() const {
  if (!problems_.empty()) throw CompileError(describe(clang.sources(), problems_));
}

bool Findings::is_ours(const clang::Decl& declaration) const {
  return is_in_library(clang.sources(), declaration.getLocation());
}

std::string Findings::quoted(clang::QualType type) const {
  return "'" + in_metal_words(spelling_of(clang.context(), type.getUnqualifiedType())) + "'";
}

llvm::StringRef Findings::library_class(clang::QualType type) const {
  const auto* instance =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance && is_ours(*instance->getSpecializedTemplate()) ? instance->getName() : "";
}

clang::QualType Findings::scalar_of(clang::QualType type) const {
  if (const llvm::StringRef name = library_class(type); name == "vec" || name == "packed_vec") {
    type = llvm::cast<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
               ->getTemplateArgs()[0]
               .getAsType();
  }
  return type.getCanonicalType().getUnqualifiedType();
}

}  // namespace crosswarp::metal::strict
