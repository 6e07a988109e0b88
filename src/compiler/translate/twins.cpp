#include "compiler/translate/twins.hpp"

#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/translate/analysis/types.hpp"

namespace crosswarp::translation {
namespace {

bool has_double(clang::QualType type) {
  return type.getCanonicalType().getAsString().find("double") != std::string::npos;
}

std::vector<std::string> numbers_in(const Words& words, Span span) {
  std::vector<std::string> numbers;
  for (unsigned at = span.first; at <= span.last; ++at) {
    if (words[at].is(tok::numeric_constant)) numbers.push_back(words[at].text);
  }
  return numbers;
}

}  // namespace

void Twins::add(const clang::FunctionDecl& function, Span span, const std::string& rest) {
  if (function.isTemplateInstantiation() || !function.getIdentifier() ||
      llvm::isa<clang::CXXMethodDecl>(function))
    return;
  const llvm::SaveAndRestore unmentioned(context_.mentioned);
  std::string key = metal_name_of(context_, function) + rest;
  bool is_narrowed = has_double(function.getReturnType());
  for (const clang::ParmVarDecl* each : function.parameters()) {
    const clang::QualType type = each->getType();
    key += ',' + metal_type(context_, type);
    if (type->isReferenceType()) key += type->getPointeeType().isConstQualified() ? " const&" : "&";
    is_narrowed |= has_double(each->getType());
  }
  add(key, {span, is_narrowed});
}

void Twins::add(const clang::ClassTemplateSpecializationDecl& special, Span span) {
  if (llvm::isa<clang::ClassTemplatePartialSpecializationDecl>(special) ||
      !special.isThisDeclarationADefinition())
    return;
  const llvm::SaveAndRestore unmentioned(context_.mentioned);
  const clang::QualType type = context_.ast.getCanonicalTagType(&special);
  add(metal_type(context_, type), {span, has_double(type)});
}

// Two that have other numbers in them may mean other things, so both stay, and Metal rejects them.
void Twins::add(const std::string& key, Twin twin) {
  const auto [found, is_new] = kept_.try_emplace(key, twin);
  Twin& kept = found->second;
  if (is_new || kept.span.first == twin.span.first) return;
  if (kept.has_double && !twin.has_double) std::swap(kept, twin);
  if (twin.has_double ||
      numbers_in(context_.words, kept.span) == numbers_in(context_.words, twin.span))
    redundant.push_back(twin.span);
}

}  // namespace crosswarp::translation
