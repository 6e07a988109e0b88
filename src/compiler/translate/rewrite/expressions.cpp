#include <clang/AST/StmtCXX.h>
#include <fmt/core.h>

#include <cfloat>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {

using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;

std::string Rewriter::need(Supply supply) {
  out_.needs.insert(supply);
  return name_of(context_, supply);
}

const char* Rewriter::space_of(const Expr& expression, unsigned level) const {
  const Levels levels = instance_.levels.lookup(&expression);
  return name_of(level < levels.size() ? spaces_[levels[level]] : Space::thread);
}

void Rewriter::visit(const clang::Stmt* statement) {
  if (!statement) return;
  const auto* expression = dyn_cast<Expr>(statement);
  if (expression ? visit_expression(*expression) : visit_statement(*statement)) return;
  for (const clang::Stmt* child : statement->children()) visit(child);
}

// These two return whether they have dealt with the children.
bool Rewriter::visit_statement(const clang::Stmt& statement) {
  if (isa<clang::GotoStmt, clang::IndirectGotoStmt>(statement)) {
    context_.refuse(statement.getBeginLoc(), "Metal has no goto; use break, return or a flag");
  }
  if (const auto* group = dyn_cast<clang::DeclStmt>(&statement)) {
    bool is_passed_in = false;
    for (const clang::Decl* each : group->decls()) {
      rewrite_declaration(*each);
      const auto* variable = dyn_cast<clang::VarDecl>(each);
      const Storage storage = variable ? context_.storage_of(*variable) : Storage::local;
      is_passed_in |= storage == Storage::buffer || storage == Storage::dynamic_shared ||
                      (storage == Storage::shared && !is_kernel(*function_));
    }
    if (!is_passed_in) return true;
    Span span = span_of(statement);
    while (words_[span.first - 1].is_library_macro ||
           words_[span.first - 1].is(tok::kw_extern, tok::kw_const))
      --span.first;
    edits_.overwrite(span, "");
    return true;
  }
  if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    rewrite_declaration(*loop->getLoopVariable());
    visit(loop->getRangeInit());
    visit(loop->getBody());
    return true;
  }
  const auto* choice = dyn_cast<clang::IfStmt>(&statement);
  if (!choice || !choice->isConstexpr()) return false;
  visit(choice->getInit());
  visit(choice->getCond());
  const clang::Stmt* taken = *choice->getNondiscardedCase(context_.ast);
  visit(taken);
  // An instantiation keeps only the place of the branch that it discards.
  const clang::Stmt* other = taken == choice->getThen() ? choice->getElse() : choice->getThen();
  if (other) {
    Span span = span_of(*other);
    if (!words_[span.last].is(tok::r_brace, tok::semi) ||
        (words_[span.last + 1].is(tok::semi) && !words_[span.first].is(tok::l_brace)))
      ++span.last;
    edits_.discarded.push_back(span);
    context_.conditions[span.first] = {words_.at(choice->getLParenLoc()) + 1,
                                       words_.at(choice->getRParenLoc()) - 1};
  }
  return true;
}

bool Rewriter::visit_expression(const Expr& expression) {
  if (isa<clang::CXXDefaultArgExpr, clang::CXXDefaultInitExpr, clang::SubstNonTypeTemplateParmExpr>(
          expression)) {
    return true;
  }
  const std::optional<unsigned> first = words_.find(expression.getBeginLoc());
  if (first && words_[*first].is_library_macro && first == words_.find(expression.getEndLoc()) &&
      expression.IgnoreUnlessSpelledInSource() == &expression) {
    return true;
  }
  const QualType type = expression.getType();
  if (!type.isNull() && type->isPointerType())
    context_.packs_triples |= components_of(context_, type->getPointeeType()) == 3;

  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) {
    visit_name(*name);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) {
    visit_call(*call);
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    visit_construction(*construction);
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expression)) {
    rewrite_lambda(*lambda);
  } else if (const auto* list = dyn_cast<clang::InitListExpr>(&expression)) {
    visit_list(*list);
  } else if (const auto* both = dyn_cast<clang::BinaryOperator>(&expression)) {
    return (both->isShiftOp() || both->isShiftAssignOp()) && visit_shift(*both);
  } else {
    if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) visit_cast(*cast);
    if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) visit_member(*member);
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression);
        unary && unary->getOpcode() == clang::UO_AddrOf) {
      take_address(*unary->getSubExpr());
    } else if (const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&expression)) {
      check_type(size->getTypeOfArgument(), size->getExprLoc(), true);
      if (size->isArgumentType()) rewrite_type(size->getArgumentTypeInfo(), {}, 0);
      if (!size->isArgumentType()) note_read(size->getArgumentExpr());
    } else if (const auto* real = dyn_cast<clang::FloatingLiteral>(&expression);
               real && type->isDoubleType()) {
      if (context_.double_literal.isInvalid()) context_.double_literal = real->getLocation();
      const double value = real->getValueAsApproximateDouble();
      if (value > FLT_MAX * (1 + 0x1p-25) || (value != 0 && value < FLT_TRUE_MIN))
        context_.meet_double(real->getLocation());
    } else if (isa<clang::CXXNewExpr, clang::CXXDeleteExpr>(expression)) {
      context_.refuse(expression.getExprLoc(), "Metal has no new or delete; assign to the object");
    }
    return false;
  }
  return true;
}

void Rewriter::visit_name(const clang::DeclRefExpr& name) {
  const clang::ValueDecl& named = *name.getDecl();
  const std::optional<unsigned> word = words_.find(name.getLocation());
  if (!word || !named.getIdentifier()) return;
  const auto* variable = dyn_cast<clang::VarDecl>(&named);
  const Storage storage = variable ? context_.storage_of(*variable) : Storage::constant;
  const bool is_global = named.getDeclContext()->getRedeclContext()->isTranslationUnit();
  const auto rename = [&](const std::string& text) {
    if (name.hasQualifier()) edits_.replace({span_of(name).first, *word - 1}, "");
    if (text != named.getName() || name.hasQualifier()) edits_.replace(*word, text);
  };
  if (variable && variable->hasGlobalStorage() && !context_.is_library(named)) {
    check_type(variable->getType(), name.getLocation(), true);
  }
  if (storage == Storage::position) {
    rename(need({*position_named(named.getName())}));
  } else if (context_.is_library(named)) {
    if (const auto* constant = dyn_cast<clang::EnumConstantDecl>(&named); constant && is_global) {
      rename(std::to_string(constant->getInitVal().getExtValue()));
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
  } else if (is_global && !named.isTemplateParameter() && !isa<clang::ParmVarDecl>(named)) {
    if (is_metal_name(named.getName()) && !name.hasQualifier())
      edits_.replace(*word, "::" + named.getNameAsString());
    if (is_metal_type(named.getName())) context_.values.insert(*word);
  } else if (named.getParentFunctionOrMethod() || isa<clang::ParmVarDecl>(named)) {
    context_.values.insert(*word);
    outermost_->parameter_uses_[&named].push_back(*word);
    if (!reads_.contains(&name)) outermost_->changed_parameters_.insert(&named);
    if (storage == Storage::shared && outermost_ != this &&
        !is_kernel(*llvm::cast<clang::FunctionDecl>(named.getDeclContext()))) {
      need({Supply::Kind::shared, words_.at(variable->getLocation()), variable});
    }
  }
}

void Rewriter::visit_member(const clang::MemberExpr& member) {
  const std::optional<unsigned> word = words_.find(member.getMemberLoc());
  if (!word) return;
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
