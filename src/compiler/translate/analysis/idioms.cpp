#include "compiler/translate/analysis/idioms.hpp"

#include <clang/AST/ExprCXX.h>

#include "compiler/translate/analysis/types.hpp"

namespace crosswarp::translation {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

const clang::ValueDecl* named_by(const Expr* expression) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(expression->IgnoreUnlessSpelledInSource());
  return name ? name->getDecl() : nullptr;
}

// Whether it is that component of a vector parameter, or a number that is the parameter.
bool is_operand(const Context& context, const Expr* operand, const clang::ParmVarDecl& parameter,
                unsigned component) {
  if (components_of(context, parameter.getType()) == 0) return named_by(operand) == &parameter;
  const auto* member = dyn_cast<clang::MemberExpr>(operand->IgnoreParenImpCasts());
  const auto* field = member ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  return field && field->getFieldIndex() == component && named_by(member->getBase()) == &parameter;
}

bool applies_operator(const Context& context, const clang::FunctionDecl& function, const Stmt* part,
                      unsigned component) {
  if (const auto* value = dyn_cast<Expr>(part)) part = value->IgnoreParenImpCasts();
  const auto is_parameter = [&](const Expr* operand, unsigned index) {
    return is_operand(context, operand, *function.getParamDecl(index), component);
  };
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(part)) {
    return function.getNumParams() == 1 && unary->getOpcode() == clang::UO_Minus &&
           function.getOverloadedOperator() == clang::OO_Minus &&
           is_parameter(unary->getSubExpr(), 0);
  }
  const auto* both = dyn_cast<clang::BinaryOperator>(part);
  if (!both || function.getNumParams() != 2 || both->isComparisonOp() || both->isLogicalOp() ||
      both->isShiftOp() || both->isShiftAssignOp() ||
      clang::BinaryOperator::getOverloadedOperator(both->getOpcode()) !=
          function.getOverloadedOperator()) {
    return false;
  }
  const bool commutes = both->getOpcode() == clang::BO_Add || both->getOpcode() == clang::BO_Mul;
  return (is_parameter(both->getLHS(), 0) && is_parameter(both->getRHS(), 1)) ||
         (commutes && is_parameter(both->getLHS(), 1) && is_parameter(both->getRHS(), 0));
}

// The values of `make_float2(x, y)` or of `{x, y}`.
std::vector<const Stmt*> components_in(const Context& context, const Expr* vector) {
  vector = vector->IgnoreUnlessSpelledInSource();
  if (const auto* cast = dyn_cast<clang::CXXFunctionalCastExpr>(vector))
    vector = cast->getSubExpr();
  if (const auto* list = dyn_cast<clang::InitListExpr>(vector)) {
    return {list->inits().begin(), list->inits().end()};
  }
  const auto* call = dyn_cast<clang::CallExpr>(vector);
  const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !context.is_library(*callee) || !callee->getNameAsString().starts_with("make_"))
    return {};
  return {call->arg_begin(), call->arg_end()};
}

struct Range {
  std::int64_t low;
  std::int64_t high;
};

class Ranges {
 public:
  Ranges(const clang::ASTContext& ast, const Stmt* body, bool allows_data)
      : ast_(ast), body_(body), allows_data_(allows_data) {}

  std::optional<Range> of(const Expr* number, int depth = 0) const {
    constexpr int max_depth = 12;
    constexpr int max_bits = 24;
    number = number->IgnoreParenImpCasts();
    if (Expr::EvalResult result;
        !number->isValueDependent() && number->EvaluateAsInt(result, ast_)) {
      const llvm::APSInt& value = result.Val.getInt();
      if (value.isNegative() || value.getActiveBits() > max_bits) return std::nullopt;
      return Range{value.getExtValue(), value.getExtValue()};
    }
    if (++depth > max_depth) return std::nullopt;
    if (const auto* variable = dyn_cast_or_null<clang::VarDecl>(named_by(number))) {
      return of_variable(*variable, depth);
    }
    const auto* both = dyn_cast<clang::BinaryOperator>(number);
    if (!both) return std::nullopt;
    const std::optional<Range> left = of(both->getLHS(), depth);
    const std::optional<Range> right = of(both->getRHS(), depth);
    if (!allows_data_ && (!left || !right)) return std::nullopt;
    if (both->getOpcode() == clang::BO_And && (left || right))
      return Range{0, (right ? right : left)->high};
    if (both->getOpcode() == clang::BO_Rem && right) return Range{0, right->high - 1};
    if (!left || !right || std::max(left->high, right->high) >> max_bits != 0) return std::nullopt;
    switch (both->getOpcode()) {
      case clang::BO_Add:
        return Range{left->low + right->low, left->high + right->high};
      case clang::BO_Mul:
        return Range{left->low * right->low, left->high * right->high};
      case clang::BO_Sub:
        if (left->low < right->high) return std::nullopt;
        return Range{left->low - right->high, left->high - right->low};
      case clang::BO_Div:
      case clang::BO_Shr:
        return Range{0, left->high};
      default:
        return std::nullopt;
    }
  }

 private:
  static unsigned changes(const Stmt* code, const clang::VarDecl& variable) {
    if (!code) return 0;
    const auto* read = dyn_cast<clang::ImplicitCastExpr>(code);
    if (read && read->getCastKind() == clang::CK_LValueToRValue && named_by(read)) return 0;
    const auto* name = dyn_cast<clang::DeclRefExpr>(code);
    unsigned count = name && name->getDecl() == &variable;
    for (const Stmt* child : code->children()) count += changes(child, variable);
    return count;
  }

  static const clang::ForStmt* loop_of(const Stmt* code, const clang::VarDecl& variable) {
    if (!code) return nullptr;
    const auto* loop = dyn_cast<clang::ForStmt>(code);
    const auto* start = loop ? dyn_cast_or_null<clang::DeclStmt>(loop->getInit()) : nullptr;
    if (start && llvm::is_contained(start->decls(), &variable)) return loop;
    for (const Stmt* child : code->children()) {
      if (const clang::ForStmt* found = loop_of(child, variable)) return found;
    }
    return nullptr;
  }

  std::optional<Range> of_variable(const clang::VarDecl& variable, int depth) const {
    if (!variable.isLocalVarDecl() || !variable.hasInit() || !variable.getType()->isIntegerType()) {
      return std::nullopt;
    }
    const std::optional<Range> start = of(variable.getInit(), depth);
    const unsigned count = changes(body_, variable);
    if (!start || count == 0) return start;
    const clang::ForStmt* loop = count == 1 ? loop_of(body_, variable) : nullptr;
    if (!loop || changes(loop->getInc(), variable) != 1) return std::nullopt;
    const auto* step = dyn_cast<clang::CompoundAssignOperator>(loop->getInc());
    if (step && named_by(step->getLHS()) == &variable && of(step->getRHS(), depth) &&
        (step->getOpcode() == clang::BO_ShrAssign || step->getOpcode() == clang::BO_DivAssign)) {
      return Range{0, start->high};
    }
    const auto* test = dyn_cast_or_null<clang::BinaryOperator>(loop->getCond());
    if (!test || named_by(test->getLHS()) != &variable) return std::nullopt;
    // A loop that steps away from its bound would never end.
    const std::optional<Range> bound = of(test->getRHS(), depth);
    if (!bound) return std::nullopt;
    if (test->getOpcode() == clang::BO_LT) return Range{start->low, bound->high - 1};
    if (test->getOpcode() == clang::BO_LE) return Range{start->low, bound->high};
    if (test->isRelationalOp()) return Range{bound->low, start->high};
    return std::nullopt;
  }

  const clang::ASTContext& ast_;
  const Stmt* body_;
  bool allows_data_;  // As in `x & 31`.
};

}  // namespace

bool is_vector_operator(const Context& context, const clang::FunctionDecl& function) {
  return function.isOverloadedOperator() && !llvm::isa<clang::CXXMethodDecl>(function) &&
         llvm::all_of(function.parameters(), [&](const clang::ParmVarDecl* each) {
           return is_number(context, each->getType()) ||
                  components_of(context, each->getType()) != 0;
         });
}

bool is_componentwise(const Context& context, const clang::FunctionDecl& function) {
  const auto* body = dyn_cast_or_null<clang::CompoundStmt>(function.getBody());
  const auto* const* vector = llvm::find_if(function.parameters(), [&](const auto* each) {
    return components_of(context, each->getType()) != 0;
  });
  if (!body || body->body_empty() || vector == function.param_end()) return false;
  const clang::QualType type = (*vector)->getType().getNonReferenceType();
  const clang::QualType component = type->getAsRecordDecl()->field_begin()->getType();
  for (const clang::ParmVarDecl* each : function.parameters()) {
    const clang::QualType given = each->getType().getNonReferenceType();
    if (!context.ast.hasSameUnqualifiedType(given, type) &&
        !context.ast.hasSameUnqualifiedType(given, component)) {
      return false;
    }
  }
  std::vector<const Stmt*> parts(body->body_begin(), body->body_end());
  const auto* exit = dyn_cast<clang::ReturnStmt>(parts.back());
  const Expr* result = exit ? exit->getRetValue() : nullptr;
  if (result && parts.size() == 1) {
    if (!context.ast.hasSameUnqualifiedType(function.getReturnType(), type)) return false;
    parts = components_in(context, result);
  } else if (!function.getParamDecl(0)->getType()->isReferenceType()) {
    return false;
  } else if (result && named_by(result) == function.getParamDecl(0)) {
    parts.pop_back();
  }
  return parts.size() == components_of(context, type) &&
         llvm::all_of(llvm::enumerate(parts), [&](const auto& part) {
           return applies_operator(context, function, part.value(), part.index());
         });
}

std::optional<bool> known_condition(const Context& context, const Stmt& choice) {
  const auto* branch = dyn_cast<clang::IfStmt>(&choice);
  const auto* value = dyn_cast<clang::ConditionalOperator>(&choice);
  const Expr* condition = branch ? branch->getCond() : value ? value->getCond() : nullptr;
  if (!condition || condition->isValueDependent()) return std::nullopt;
  const bool may_skip = branch ? condition->IgnoreImpCasts()->getType()->isBooleanType()
                               : value->getType()->isPointerType();
  const bool is_constexpr = branch && branch->isConstexpr();
  if (!is_constexpr && !may_skip) return std::nullopt;
  const auto known = condition->getIntegerConstantExpr(context.ast);
  if (!known) return std::nullopt;
  if (is_constexpr || context.skips_dead_code) return !known->isZero();
  context.has_met_dead_code = true;
  return std::nullopt;
}

bool is_below(const clang::ASTContext& ast, const Stmt* body, const Expr& number,
              std::int64_t limit) {
  const std::optional<Range> range = Ranges(ast, body, true).of(&number);
  return range && range->high < limit;
}

bool is_fixed_below(const clang::ASTContext& ast, const Stmt* body, const Expr& number,
                    std::int64_t limit) {
  const std::optional<Range> range = Ranges(ast, body, false).of(&number);
  return range && range->high < limit;
}

}  // namespace crosswarp::translation
