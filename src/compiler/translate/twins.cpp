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
  if (function.isTemplateInstantiation() || llvm::isa<clang::CXXMethodDecl>(function)) return;
  std::string signature = full_name_of(function) + ' ' + rest;
  for (const clang::ParmVarDecl* each : function.parameters())
    signature += ',' + each->getType().getCanonicalType().getUnqualifiedType().getAsString();
  add(signature, span);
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
  Twin twin{span,
            llvm::StringRef(signature).count("double") > llvm::StringRef(key).count("double")};
  const auto [found, is_new] = kept_.try_emplace(key, twin);
  Twin& kept = found->second;
  if (is_new || kept.span.first == span.first) return;
  if (kept.has_double && !twin.has_double) std::swap(kept, twin);
  if (twin.has_double ||
      outline_of(context_.words, kept.span) == outline_of(context_.words, twin.span))
    redundant.push_back(twin.span);
}

}  // namespace crosswarp::translation
