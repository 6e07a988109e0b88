#include "compiler/translate/context.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>

#include "compiler/cuda/kernel_code.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/helpers.hpp"
#include "compiler/translate/library/library.hpp"

namespace crosswarp::translation {

using llvm::dyn_cast;
using llvm::isa;
using llvm::StringRef;

namespace {

// As `typedef unsigned int uint` does.
bool repeats_metal(Context& context, const clang::NamedDecl& type) {
  const auto* alias = dyn_cast<clang::TypedefNameDecl>(&type);
  return alias &&
         (is_number(context, alias->getUnderlyingType()) ||
          library_class(context, alias->getUnderlyingType())) &&
         StringRef(metal_type(context, alias->getUnderlyingType())).ltrim(mark::packed) ==
             type.getName();
}

}  // namespace

Context::Context(const ParsedSource& parsed, const TranslationRequest& asked)
    : source(parsed),
      request(asked),
      ast(parsed.clang().context()),
      words(parsed.tokens, parsed.clang().preprocessor()) {
  collect_all(*ast.getTranslationUnitDecl());
  for (const cuda::Declaration& each : source.declarations) {
    const cuda::Outline& outline = each.outline;
    const bool is_host = outline.kind == cuda::Outline::Kind::function &&
                         !outline.has_qualifier("device") && !outline.has_qualifier("global");
    for (const front::Token& token : each.tokens) {
      if (token.isNot(tok::identifier)) continue;
      if (is_host || each.is_parsed)
        (is_host ? host_names_ : identifiers_).insert(front::word_of(token));
    }
  }
}

void Context::collect_all(const clang::DeclContext& scope) {
  for (const clang::Decl* declaration : scope.noload_decls()) {
    if (is_library(*declaration) || !words.find(declaration->getLocation())) continue;
    if (scope.getRedeclContext()->isFileContext() && !isa<clang::EnumDecl>(scope)) {
      top_level.push_back(declaration);
    }
    collect(*declaration);
  }
}

void Context::collect(const clang::Decl& declaration) {
  if (const auto* befriended = dyn_cast<clang::FriendDecl>(&declaration)) {
    if (befriended->getFriendDecl()) collect(*befriended->getFriendDecl());
  } else if (const auto* generic = dyn_cast<clang::TemplateDecl>(&declaration)) {
    for (const clang::NamedDecl* each : *generic->getTemplateParameters()) collect(*each);
    if (generic->getTemplatedDecl()) collect(*generic->getTemplatedDecl());
    return;
  }
  const auto* named = dyn_cast<clang::NamedDecl>(&declaration);
  const std::optional<unsigned> word = words.find(declaration.getLocation());
  if (named && word && !declaration.isImplicit() &&
      !isa<clang::UsingDecl, clang::UsingDirectiveDecl>(named) && declaring.insert(*word).second &&
      named->getIdentifier()) {
    ++declared[named->getName()];
    if (isa<clang::ValueDecl>(named)) values.insert(*word);
    if (isa<clang::TagDecl, clang::TypedefNameDecl>(named) &&
        named->getDeclContext()->getRedeclContext()->isTranslationUnit()) {
      global_types.insert(named->getName());
      if (is_metal_type(named->getName()) && !repeats_metal(*this, *named))
        renamed_types.insert(named->getName());
    }
  }
  const clang::DeclContext* imported = nullptr;
  if (const auto* use = dyn_cast<clang::UsingDirectiveDecl>(&declaration))
    imported = use->getNominatedNamespace();
  if (const auto* use = dyn_cast<clang::UsingShadowDecl>(&declaration))
    imported = use->getTargetDecl()->getDeclContext();
  imports_groups |= namespace_name(imported) == "cooperative_groups";
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    for (const clang::ParmVarDecl* each : function->parameters()) {
      collect(*each);
      const clang::QualType type = each->getType().getNonPackExpansionType();
      tells_rvalues |= type->isRValueReferenceType() && function->isUserProvided() &&
                       !type->getPointeeType()->isTemplateTypeParmType();
    }
  }
  if (const auto* scope = dyn_cast<clang::DeclContext>(&declaration)) collect_all(*scope);
}

void Context::refuse(clang::SourceLocation where, const std::string& message) const {
  front::fail_at(words.sources, where, message);
}

void Context::meet_double(clang::SourceLocation where) {
  has_narrowed = true;
  if (request.narrow_double) return;
  refuse(where, request.for_device
                    ? "Metal has no double; use float, or run this kernel on another device"
                    : "Metal has no double; use float, or have each double narrowed to one with "
                      "`narrow_double` (--narrow-double for the command)");
}

bool Context::is_library(const clang::Decl& declaration) const {
  const auto* function = dyn_cast<clang::FunctionDecl>(&declaration);
  if (function && function->isImplicit() && function->getBuiltinID() != 0) return true;
  const clang::SourceLocation where = words.sources.getExpansionLoc(declaration.getLocation());
  return where.isInvalid() || front::is_in_library(words.sources, where) ||
         words.sources.getFileID(where) == source.clang().preprocessor().getPredefinesFileID();
}

Storage Context::storage_of(const clang::VarDecl& variable) const {
  const clang::QualType type = variable.getType();
  if (cuda::is_shared(variable)) {
    const auto* array = ast.getAsConstantArrayType(type);
    const bool is_open = type->isIncompleteArrayType() || (array && array->isZeroSize());
    return is_open || variable.hasExternalStorage() ? Storage::dynamic_shared : Storage::shared;
  }
  if (!variable.hasGlobalStorage()) return Storage::local;
  if (is_library(variable) && variable.hasExternalStorage()) return Storage::position;
  if (ast.getBaseElementType(type).isConstQualified() || type->isReferenceType()) {
    return variable.isStaticLocal() ? Storage::local : Storage::constant;
  }
  const auto* value = variable.getAnyInitializer();
  const bool is_table = prefers_constants && value && !isa<clang::CXXConstructExpr>(value) &&
                        !variable.isStaticLocal() && !host_names_.contains(variable.getName()) &&
                        (variable.hasAttr<clang::CUDAConstantAttr>() ||
                         (type->isArrayType() && request.kernels.empty()));
  has_chosen_constants |=
      is_table || (prefers_constants && variable.hasAttr<clang::CUDAConstantAttr>());
  return is_table ? Storage::constant : Storage::buffer;
}

std::string Context::unused_name(std::string wish) const {
  const clang::Preprocessor& preprocessor = source.clang().preprocessor();
  while (identifiers_.contains(wish) || declared.contains(wish) ||
         preprocessor.getIdentifierInfo(wish)->hadMacroDefinition()) {
    wish += '_';
  }
  return wish;
}

std::string Context::metal_name(llvm::StringRef name) {
  if (!declared.contains(name)) return name.str();
  if (is_helper(name)) helpers.insert(name);
  if (is_global_helper(name)) return unused_name(name.str());
  return (is_metal_name(name) ? "metal::" : "") + name.str();
}

llvm::StringRef namespace_name(const clang::DeclContext* scope) {
  const auto* named = llvm::dyn_cast_or_null<clang::NamespaceDecl>(scope);
  return named ? named->getName() : "";
}

const clang::FunctionDecl& pattern_of(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  return *(pattern ? pattern : &function);
}

}  // namespace crosswarp::translation
