#include "compiler/translate/twins.hpp"

#include <clang/AST/DeclTemplate.h>

#include <cstring>

namespace crosswarp::translation {
namespace {

std::string full_name_of(const clang::NamedDecl& named) {
  std::string name;
  llvm::raw_string_ostream stream(name);
  named.getNameForDiagnostic(stream, named.getASTContext().getPrintingPolicy(), /*Qualified=*/true);
  return name;
}

// CUDA's text, without the differences that Metal lacks.
std::string merged(std::string text) {
  llvm::StringMap<std::string> names;
  for (const std::string count : {"", "1", "2", "3", "4"}) {
    names["longlong" + count] = "long" + count;
    names["ulonglong" + count] = "ulong" + count;
    names["double" + count] = "float" + count;
  }
  text = renamed(text, names);
  for (std::size_t at = 0; (at = text.find("long long", at)) != std::string::npos;)
    text.erase(at, std::strlen("long "));
  return text;
}

bool has_double(const std::string& text) {
  return llvm::StringRef(text).count("double") > llvm::StringRef(merged(text)).count("double");
}

// The literals, operators and keywords, but for those of types.
std::vector<std::string> outline_of(const Words& words, Span span) {
  std::vector<std::string> outline;
  for (unsigned at = span.first; at <= span.last; ++at) {
    const Word& word = words[at];
    if (!word.is_library_macro &&
        !word.is(tok::identifier, tok::kw_long, tok::kw_int, tok::kw_unsigned, tok::kw_signed))
      outline.push_back(word.text);
  }
  return outline;
}

}  // namespace

bool has_double_in_name(const clang::NamedDecl& named) {
  const llvm::StringMap<std::string> narrowed{{"double", "float"}};
  return renamed(full_name_of(named), narrowed) != full_name_of(named);
}

void Twins::add(const clang::FunctionDecl& function, Span span, const std::string& rest) {
  if (llvm::isa<clang::CXXMethodDecl>(function)) return;
  std::string types = ' ' + rest;
  for (const clang::ParmVarDecl* each : function.parameters())
    types += ',' + each->getType().getCanonicalType().getUnqualifiedType().getAsString();
  keep_apart(full_name_of(function) + types, function, span);
  if (!function.isTemplateInstantiation()) return add(full_name_of(function) + types, span);
  keep_apart(function.getQualifiedNameAsString() + types, function, span);
}

// Metal would prefer an overload or a specialisation to the instantiation that is its twin.
void Twins::keep_apart(const std::string& signature, const clang::FunctionDecl& function,
                       Span span) {
  const Candidate added{signature, &function, span};
  const auto [first, last] = candidates_.equal_range(merged(signature));
  for (const auto& [key, other] : llvm::make_range(first, last)) {
    if (other.function == &function) return;
    if (other.signature == signature ||
        other.function->isTemplateInstantiation() == function.isTemplateInstantiation()) {
      continue;
    }
    const Candidate& plain = function.isTemplateInstantiation() ? other : added;
    if (has_double(plain.signature)) {
      redundant.push_back(plain.span);
    } else if (!has_double(signature + other.signature)) {
      refuse(*plain.function);
    }
  }
  candidates_.emplace(merged(signature), added);
}

void Twins::check(const clang::ClassTemplateSpecializationDecl& special) const {
  if (!special.isExplicitSpecialization() ||
      llvm::isa<clang::ClassTemplatePartialSpecializationDecl>(special)) {
    return;
  }
  for (const auto* other : special.getSpecializedTemplate()->specializations()) {
    if (!other->isExplicitSpecialization() && other->hasDefinition() &&
        !has_double_in_name(*other) &&
        merged(full_name_of(*other)) == merged(full_name_of(special))) {
      refuse(special);
    }
  }
}

void Twins::refuse(const clang::NamedDecl& named) const {
  context_.refuse(named.getLocation(),
                  "in Metal `long long` is `long`, so this would also serve where CUDA takes the "
                  "template; use one of the two types, or write this for both");
}

void Twins::add(const clang::ClassTemplateSpecializationDecl& special, Span span) {
  if (!llvm::isa<clang::ClassTemplatePartialSpecializationDecl>(special) &&
      special.isThisDeclarationADefinition()) {
    add(full_name_of(special), span);
  }
}

// Two whose code differs may mean other things, so both stay, and Metal rejects them.
void Twins::add(const std::string& signature, Span span) {
  const std::string key = merged(signature);
  Twin twin{span, has_double(signature)};
  const auto [found, is_new] = kept_.try_emplace(key, twin);
  Twin& kept = found->second;
  if (is_new || kept.span.first == span.first) return;
  if (kept.has_double && !twin.has_double) std::swap(kept, twin);
  if (twin.has_double ||
      outline_of(context_.words, kept.span) == outline_of(context_.words, twin.span))
    redundant.push_back(twin.span);
}

}  // namespace crosswarp::translation
