#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"
#include "compiler/translate/spelling.hpp"

namespace crosswarp::translation {

using llvm::dyn_cast;
using llvm::isa;

Rewriter::Rewriter(Context& context, Spaces& spaces, Rewriting& out)
    : context_(context),
      spaces_(spaces),
      out_(out),
      words_(context.words),
      edits_(out.edits),
      instance_(*out.instance),
      function_(out.instance->function) {}

void Rewriter::rewrite_function() {
  for (Instance* each : instance_.unwritten_calls) out_.calls.push_back({nullptr, each});
  if (function_->isDefaulted()) {
    for (const auto& [call, callee] : instance_.callees) out_.calls.push_back({nullptr, callee});
    return;
  }
  for (const clang::FunctionDecl* written : declarations_of(context_, *function_)) {
    if (const auto* generic = written->getDescribedFunctionTemplate())
      rewrite_template_parameters(*generic->getTemplateParameters());
    for (unsigned at = 0; at < written->getNumTemplateParameterLists(); ++at)
      rewrite_template_parameters(*written->getTemplateParameterList(at));
    if (is_kernel(*function_)) {
      rewrite_kernel_head(*written);
    } else {
      rewrite_head(*written);
    }
  }
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function_)) {
    for (const clang::CXXCtorInitializer* each : constructor->inits()) {
      if (each->isWritten() && each->isAnyMemberInitializer()) {
        context_.values.insert(words_.at(each->getMemberLocation()));
      }
      if (each->isWritten() && each->isBaseInitializer()) rewrite_base_initialiser(*each);
      if (each->isWritten()) {
        visit(each->getInit());
      } else if (Instance* callee = instance_.callees.lookup(each->getInit())) {
        out_.calls.push_back({nullptr, callee});
      }
    }
  }
  visit(function_->getBody());
  if (is_kernel(*function_)) copy_changed_parameters();
}

void Rewriter::rewrite_declaration(const clang::Decl& declaration) {
  if (declaration.isImplicit()) return;
  const auto visit_value = [&](const Expr* value) {
    if (!value || value->isInstantiationDependent()) return;
    spaces_.analyse(instance_, *value);
    visit(value);
  };
  if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
    rewrite_variable(*variable);
    if (!variable->isLocalVarDecl()) visit_value(variable->getInit());
  } else if (const auto* field = dyn_cast<clang::FieldDecl>(&declaration)) {
    check_type(field->getType(), field->getLocation(), true);
    rewrite_type(field->getTypeSourceInfo(), spaces_.of_field(copy_, *field),
                 words_.at(field->getLocation()));
    rewrite_initialiser(*field);
  } else if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    // These edits count only if no kernel calls it, and it is kept for constants.
    const Levels own(2, static_cast<Unknown>(Space::thread));
    for (const clang::ParmVarDecl* each : function->parameters()) {
      if (function->isConstexprSpecified() &&
          each->getType().getNonPackExpansionType()->isReferenceType())
        rewrite_type(each->getTypeSourceInfo(), own, words_.at(function->getLocation()), "", true);
    }
  } else if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
    rewrite_type(alias->getTypeSourceInfo(), spaces_.of_global(*alias, alias->getUnderlyingType()),
                 words_.at(alias->getLocation()));
  } else if (const auto* constant = dyn_cast<clang::EnumConstantDecl>(&declaration)) {
    visit_value(constant->getInitExpr());
  } else if (const auto* generic = dyn_cast<clang::TemplateDecl>(&declaration)) {
    rewrite_template_parameters(*generic->getTemplateParameters());
    if (generic->getTemplatedDecl()) rewrite_declaration(*generic->getTemplatedDecl());
  } else if (const auto* type = dyn_cast<clang::TagDecl>(&declaration)) {
    const auto* record = dyn_cast<clang::CXXRecordDecl>(type);
    if (record && record->isThisDeclarationADefinition()) rewrite_class(*record);
    for (const clang::Decl* member : type->decls()) rewrite_declaration(*member);
  } else if (const auto* use = dyn_cast<clang::UsingDirectiveDecl>(&declaration)) {
    const clang::NamespaceDecl& scope = *use->getNominatedNamespace();
    if (function_ && context_.is_library(scope) && scope.getName() != "cooperative_groups")
      erase_statement(use->getSourceRange());
  } else if (const auto* one = dyn_cast<clang::UsingDecl>(&declaration)) {
    // The library's names are written with their namespaces.
    const std::string& scope = words_[words_.at(one->getUsingLoc()) + 1].text;
    if (one->getDeclName().getNameKind() == clang::DeclarationName::CXXConstructorName)
      context_.refuse(one->getLocation(), "Metal cannot inherit constructors; write them out");
    if (scope == "std" || scope == "cuda" || scope == "thrust" || one->getDeclContext()->isRecord())
      erase_statement(one->getSourceRange());
  } else if (isa<clang::UnresolvedUsingValueDecl, clang::UnresolvedUsingTypenameDecl>(
                 declaration)) {
    unsigned first = words_.at(declaration.getLocation());
    while (!words_[first].is(tok::kw_using)) --first;
    erase_statement({words_[first].location, declaration.getLocation()});
  } else if (const auto* assertion = dyn_cast<clang::StaticAssertDecl>(&declaration)) {
    // It has held as CUDA, and Metal's types are others.
    const Span span = words_.of(assertion->getSourceRange());
    bool asks_for_type = false;
    for (unsigned at = span.first; at <= span.last; ++at)
      asks_for_type |= words_[at].is(tok::kw_decltype);
    if (asks_for_type || !has_spelling(context_, span))
      erase_statement(assertion->getSourceRange());
  }
}

void Rewriter::erase_statement(clang::SourceRange range) {
  Span span = words_.of(range);
  if (words_[span.last + 1].is(tok::semi)) ++span.last;
  const bool is_alone = words_[span.first - 1].is(tok::r_paren, tok::kw_else);
  edits_.replace(span, is_alone ? ";" : "");
}

void Rewriter::rewrite_variable(const clang::VarDecl& variable) {
  const Storage storage = context_.storage_of(variable);
  const unsigned name = words_.at(variable.getLocation());
  const Span specifiers{words_.at(variable.getBeginLoc()), name};
  check_type(variable.getType(), variable.getLocation(), storage != Storage::local);
  if (storage == Storage::dynamic_shared) {
    out_.dynamic_arrays.push_back(&variable);
    need({Supply::Kind::dynamic_shared});
    return;
  }
  if (storage == Storage::buffer) return;
  if (variable.getType()->isFunctionPointerType() && variable.getType().isConstQualified() &&
      variable.hasInit()) {
    if (const clang::FunctionDecl* target = function_in(instance_, *variable.getInit())) {
      return edits_.replace(words_.of(variable.getSourceRange()),
                            fmt::format("constexpr auto {} = {}", allowed_name(variable.getName()),
                                        metal_name_of(context_, *target, function_)));
    }
  }
  const Levels levels = instance_.levels.contains(&variable)
                            ? instance_.levels.lookup(&variable)
                            : spaces_.of_global(variable, variable.getType());
  if (variable.isLocalVarDecl()) erase_within(specifiers, tok::kw_static);
  // nvcc lets a constant expression read a `const float`.
  if (storage == Storage::constant && variable.hasInit() &&
      isa<clang::FloatingLiteral>(variable.getInit()->IgnoreImpCasts()) && name >= 2 &&
      words_[name - 2].is(tok::kw_const) && !words_[name - 3].is(tok::kw_constexpr)) {
    edits_.replace(name - 2, "constexpr");
  }
  if (storage == Storage::shared && !is_kernel(*function_)) {
    need({Supply::Kind::shared, name, &variable});
    return;
  }
  rewrite_type(variable.getTypeSourceInfo(), levels, name,
               storage == Storage::shared     ? "threadgroup"
               : storage == Storage::constant ? "constant"
                                              : "");
  if (storage != Storage::local || variable.isCXXForRangeDecl() || !variable.isLocalVarDecl())
    return;
  if (variable.getType()->isReferenceType() && variable.hasInit())
    bind_reference(*variable.getInit());
  visit(variable.getInit());
  if (variable.getInitStyle() != clang::VarDecl::CInit) keep_a_variable(name);
}

void Rewriter::erase_within(Span span, tok::TokenKind kind) {
  for (unsigned at = span.first; at <= span.last; ++at) {
    if (words_[at].is(kind)) edits_.replace(at, "");
  }
}

}  // namespace crosswarp::translation
