#include <clang/AST/StmtCXX.h>
#include <fmt/core.h>

#include <cfloat>

#include "compiler/translate/analysis/idioms.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {

using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;

namespace {

// A static constant of a function's, of which the code takes more than a value.
const clang::VarDecl* static_place_in(const Context& context, const clang::Stmt* code) {
  const auto* read = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(code);
  if (!code || (read && read->getCastKind() == clang::CK_LValueToRValue)) return nullptr;
  const auto* name = dyn_cast<clang::DeclRefExpr>(code);
  const auto* variable = name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable && variable->isStaticLocal() && context.storage_of(*variable) == Storage::local)
    return variable;
  for (const clang::Stmt* child : code->children()) {
    if (const clang::VarDecl* found = static_place_in(context, child)) return found;
  }
  return nullptr;
}

}  // namespace

std::string Rewriter::need(Supply supply) {
  out_.needs.insert(supply);
  return name_of(context_, supply);
}

const clang::Stmt* Rewriter::body() const {
  return outermost_->function_ ? outermost_->function_->getBody() : nullptr;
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
  if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement); exit && exit->getRetValue())
    visit_result(*exit->getRetValue());
  if (const auto* label = dyn_cast<clang::LabelStmt>(&statement)) {
    const unsigned name = words_.at(label->getIdentLoc());
    edits_.replace({name, name + 1}, "");
  }
  if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    rewrite_declaration(*loop->getLoopVariable());
    visit(loop->getRangeInit());
    visit(loop->getBody());
    return true;
  }
  const auto* choice = dyn_cast<clang::IfStmt>(&statement);
  const std::optional<bool> known = known_condition(context_, statement);
  if (!known) return false;
  if (!choice->isConstexpr()) edits_.append(span_of(*choice).first, " constexpr");
  visit(choice->getInit());
  visit(choice->getCond());
  visit(*known ? choice->getThen() : choice->getElse());
  // An instantiation keeps only the place of the branch that it discards.
  const clang::Stmt* other = *known ? choice->getElse() : choice->getThen();
  if (other) {
    Span span = span_of(*other);
    const bool ends_block =
        words_[span.last].is(tok::r_brace) &&
        (words_[span.first].is(tok::l_brace) || !words_[span.last + 1].is(tok::semi));
    while (!ends_block && span.last < words_.size() && !words_[span.last].is(tok::semi))
      ++span.last;
    edits_.discarded.push_back(span);
    context_.conditions[span.first] = {words_.at(choice->getLParenLoc()) + 1,
                                       words_.at(choice->getRParenLoc()) - 1};
  }
  return true;
}

void Rewriter::visit_result(const Expr& result) {
  if (!function_->getReturnType()->isPointerOrReferenceType()) return;
  if (const clang::VarDecl* table = static_place_in(context_, &result)) {
    context_.refuse(result.getExprLoc(),
                    fmt::format("Metal has no static variables in functions, so '{}' would not "
                                "outlive this return; define it outside the function",
                                table->getNameAsString()));
  }
  bind_reference(result);
  // A class's own assignment gives a reference with no address space.
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(result.IgnoreImplicit());
  if (call && call->getOperator() == clang::OO_Equal && call->getDirectCallee()->isTrivial() &&
      result.isLValue() && !call->getArg(0)->HasSideEffects(context_.ast)) {
    edits_.append(span_of(*call).last, ", " + Edits().copy(words_, span_of(*call->getArg(0))));
  }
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
  if (const Loss loss = loss_in(context_.ast, expression); loss != Loss::none && first)
    context_.lost_doubles[words_.sources.getFileLoc(expression.getExprLoc())] = loss;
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
  } else if (const auto* values = dyn_cast<clang::CXXParenListInitExpr>(&expression)) {
    visit_parentheses(*values);
  } else if (const auto* both = dyn_cast<clang::BinaryOperator>(&expression)) {
    if (both->isShiftOp() || both->isShiftAssignOp()) return visit_shift(*both);
    const auto* update = dyn_cast<clang::CompoundAssignOperator>(both);
    return update && visit_update(*update);
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression)) {
    return visit_choice(*choice);
  } else if (const auto* made = dyn_cast<clang::CXXNewExpr>(&expression)) {
    visit_new(*made);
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
      const double value = real->getValueAsApproximateDouble();
      if (value > FLT_MAX * (1 + 0x1p-25) || (value != 0 && value < FLT_TRUE_MIN))
        context_.meet_double(real->getLocation());
    } else if (const auto* test = dyn_cast<clang::CXXRewrittenBinaryOperator>(&expression);
               test && test->getOpcode() == clang::BO_NE) {
      // Only C++20 derives it from `==`.
      edits_.wrap(span_of(*test), "!(", ")");
      edits_.replace(words_.at(test->getOperatorLoc()), "==");
    } else if (isa<clang::CXXDeleteExpr>(expression)) {
      context_.refuse(expression.getExprLoc(), "Metal has no delete; leave it out");
    }
    return false;
  }
  return true;
}

bool Rewriter::visit_choice(const clang::ConditionalOperator& choice) {
  const std::optional<bool> known = known_condition(context_, choice);
  note_operand(*choice.getTrueExpr());
  note_operand(*choice.getFalseExpr());
  if (!known) return false;
  const Expr& taken = *(*known ? choice.getTrueExpr() : choice.getFalseExpr());
  edits_.replace({span_of(choice).first, span_of(taken).first - 1}, "");
  if (*known) edits_.replace({span_of(taken).last + 1, span_of(choice).last}, "");
  visit(&taken);
  return true;
}

// `new (place) T(x)` becomes an assignment to the place.
void Rewriter::visit_new(const clang::CXXNewExpr& made) {
  if (made.getNumPlacementArgs() != 1 || made.isArray())
    context_.refuse(made.getExprLoc(),
                    "Metal has no new; use an array, and assign to its elements");
  const Span span = span_of(made);
  const Span place = span_of(*made.getPlacementArg(0));
  edits_.replace({span.first, place.first - 2}, context_.metal_name("cuda_new"));
  edits_.replace(place.last + 1, ",");
  edits_.append(span.last, words_[span.last].is(tok::r_paren, tok::r_brace) ? ")" : "())");
  visit(made.getPlacementArg(0));
  visit(made.getInitializer());
}

}  // namespace crosswarp::translation
