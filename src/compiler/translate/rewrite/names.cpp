// Uses of variables, functions and members.
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"
#include "compiler/translate/spelling.hpp"

namespace crosswarp::translation {

using llvm::dyn_cast;
using llvm::isa;

namespace {

// Whether a trait relates two types that are one in Metal, or a class and its base.
bool has_another_answer(Context& context, const clang::DeclRefExpr& name) {
  const auto* variable = dyn_cast<clang::VarTemplateSpecializationDecl>(name.getDecl());
  const auto* trait = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
      name.getQualifier().getAsRecordDecl());
  if (!variable && !trait) return false;
  const auto arguments =
      (variable ? variable->getTemplateArgs() : trait->getTemplateArgs()).asArray();
  if (arguments.size() != 2 || llvm::any_of(arguments, [](const clang::TemplateArgument& each) {
        return each.getKind() != clang::TemplateArgument::Type;
      })) {
    return false;
  }
  const clang::QualType first = arguments[0].getAsType().getNonReferenceType();
  const clang::QualType second = arguments[1].getAsType().getNonReferenceType();
  if (context.ast.hasSameUnqualifiedType(first, second)) return false;
  const clang::CXXRecordDecl* derived = first->getAsCXXRecordDecl();
  const clang::CXXRecordDecl* base = second->getAsCXXRecordDecl();
  return (derived && base && derived->hasDefinition() && derived->isDerivedFrom(base)) ||
         metal_type(context, first) == metal_type(context, second);
}

}  // namespace

// A constant of C++'s library that Metal lacks, such as `std::is_enum_v<T>`, becomes its value.
void Rewriter::fold_constant(const clang::DeclRefExpr& name, const clang::VarDecl& variable) {
  const clang::APValue* value = variable.hasInit() ? variable.evaluateValue() : nullptr;
  if (!value || (has_spelling(context_, span_of(name)) && !has_another_answer(context_, name)))
    return;
  const auto write = [&](const std::string& text) {
    edits_.replace(span_of(name), "");
    edits_.replace(span_of(name).last, text);
  };
  if (value->isFloat()) {
    write(fmt::format("{:#}f", static_cast<float>(value->getFloat().convertToDouble())));
  } else if (variable.getType()->isBooleanType()) {
    write(value->getInt().isZero() ? "false" : "true");
  } else if (value->isInt() && !variable.getType()->isEnumeralType()) {
    write(fmt::format("{}({})", metal_type(context_, variable.getType()),
                      llvm::toString(value->getInt(), 10)));
  }
}

void Rewriter::visit_name(const clang::DeclRefExpr& name) {
  const clang::ValueDecl& named = *name.getDecl();
  const std::optional<unsigned> word = words_.find(name.getLocation());
  if (!word || !named.getIdentifier()) return;
  const auto* variable = dyn_cast<clang::VarDecl>(&named);
  const Storage storage = variable ? context_.storage_of(*variable) : Storage::constant;
  const clang::DeclContext* scope = scope_of(named);
  const auto rename = [&](const std::string& text) {
    if (name.hasQualifier()) edits_.replace({span_of(name).first, *word - 1}, "");
    if (text != named.getName() || name.hasQualifier()) edits_.replace(*word, text);
    if (name.hasExplicitTemplateArgs()) edits_.replace({*word + 1, span_of(name).last}, "");
  };
  if (variable && variable->hasGlobalStorage() && !context_.is_library(named)) {
    check_type(variable->getType(), name.getLocation(), true);
  }
  if (storage == Storage::position) {
    rename(need({supply_named(named.getName())}));
  } else if (context_.is_library(named)) {
    if (const auto* constant = dyn_cast<clang::EnumConstantDecl>(&named);
        constant && scope->isTranslationUnit()) {
      rename(std::to_string(constant->getInitVal().getExtValue()));
    } else if (variable) {
      fold_constant(name, *variable);
    }
  } else if (storage == Storage::buffer) {
    const clang::VarDecl* first = variable->getCanonicalDecl();
    rename(need({Supply::Kind::variable, words_.at(first->getLocation()), first}));
    if (!decays_.contains(&name)) out_.whole_arrays.push_back(first);
  } else if (storage == Storage::shared && !variable->isLocalVarDecl()) {
    rename(need({Supply::Kind::shared, words_.at(variable->getLocation()), variable}));
  } else if (storage == Storage::dynamic_shared && !variable->isLocalVarDecl()) {
    need({Supply::Kind::dynamic_shared});
    if (!llvm::is_contained(out_.dynamic_arrays, variable)) out_.dynamic_arrays.push_back(variable);
  } else if (scope->isFileContext() && !named.isTemplateParameter() &&
             !isa<clang::ParmVarDecl>(named)) {
    // Only within its own namespace does the user's name hide Metal's, unless a vector brings that.
    const auto* function = dyn_cast<clang::FunctionDecl>(&named);
    const bool takes_vector =
        function && llvm::any_of(function->parameters(), [&](const auto* each) {
          return components_of(context_, each->getType()) != 0;
        });
    const bool hides =
        scope->isNamespace() && function_ && scope->Encloses(function_) && !takes_vector;
    if (clashes_with_metal(named.getName()) && !name.hasQualifier() && !hides)
      edits_.replace(*word, scope_name_of(context_, named) + named.getNameAsString());
    if (is_metal_type(named.getName())) context_.values.insert(*word);
  } else if (const auto* owner = dyn_cast<clang::CXXRecordDecl>(scope)) {
    if (is_metal_type(named.getName())) context_.values.insert(*word);
    // A static function is not inherited from a member.
    const clang::CXXRecordDecl* through = name.getQualifier().getAsRecordDecl();
    const bool is_inherited =
        name.hasQualifier() ? through && through->getCanonicalDecl() != owner->getCanonicalDecl()
                            : function_ && !owner->Encloses(function_);
    if (isa<clang::FunctionDecl>(named) && is_inherited) {
      edits_.replace({span_of(name).first, *word},
                     metal_type(context_, context_.ast.getCanonicalTagType(owner), function_) +
                         "::" + allowed_name(named.getName()));
    }
  } else if (named.getParentFunctionOrMethod() || isa<clang::ParmVarDecl>(named)) {
    context_.values.insert(*word);
    outermost_->parameter_uses_[&named].push_back(*word);
    if (!reads_.contains(&name)) outermost_->changed_parameters_.insert(&named);
    if (storage == Storage::local && variable->isStaticLocal() && !name.isNonOdrUse())
      out_.tables.push_back(variable);
    if (storage == Storage::shared && outermost_ != this &&
        !is_kernel(*llvm::cast<clang::FunctionDecl>(named.getDeclContext()))) {
      need({Supply::Kind::shared, words_.at(variable->getLocation()), variable});
    }
  }
}

void Rewriter::visit_member(const clang::MemberExpr& member) {
  visit_inherited_member(member);
  const std::optional<unsigned> word = words_.find(member.getMemberLoc());
  if (!word) return;
  // In a template, `p.rank < n` would be read as the start of Metal's `rank<...>`.
  if (words_[*word + 1].is(tok::less) && clashes_with_metal(words_[*word].text) &&
      isa<clang::FieldDecl>(member.getMemberDecl()) && function_ &&
      function_->isTemplateInstantiation()) {
    edits_.wrap(span_of(member), "(", ")", Need::extra);
  }
  context_.values.insert(*word);
  if (isa<clang::VarDecl>(member.getMemberDecl()))
    context_.mentioned.insert(member.getMemberDecl()->getName());
}

// A kernel's parameter that is only read can stay in constant memory.
void Rewriter::note_read(const Expr* place) {
  place = place->IgnoreParenImpCasts();
  reads_.insert(place);
  if (const auto* member = dyn_cast<clang::MemberExpr>(place)) note_read(member->getBase());
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(place))
    note_read(element->getBase());
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(place)) {
    note_read(choice->getTrueExpr());
    note_read(choice->getFalseExpr());
  }
}

}  // namespace crosswarp::translation
