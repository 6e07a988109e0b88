// Where Metal converts or shifts otherwise than CUDA.
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <climits>

#include "compiler/translate/analysis/idioms.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {
namespace {

using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;

// On NVIDIA's cards a float saturates to 32 bits, and then wraps.
bool wraps(const Context& context, QualType type) {
  return type->isIntegralOrEnumerationType() && !type->isBooleanType() &&
         context.ast.getTypeSize(type) < 32;
}

const char* word_type_for(QualType type) {
  return type->isSignedIntegerOrEnumerationType() ? "int" : "uint";
}

const clang::FieldDecl* component_in(const Context& context, const clang::Expr& place) {
  const auto* member = dyn_cast<clang::MemberExpr>(place.IgnoreParenImpCasts());
  const auto* field = member ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  return field && components_of(context, context.ast.getCanonicalTagType(field->getParent())) != 0
             ? field
             : nullptr;
}

}  // namespace

// In Metal a vector's component has no address, but the vector has.
void Rewriter::take_address(const Expr& place) {
  const auto* choice = dyn_cast<clang::ConditionalOperator>(place.IgnoreParenImpCasts());
  if (choice && choice->isLValue() && !known_condition(context_, *choice)) {
    take_address(*choice->getTrueExpr());
    return take_address(*choice->getFalseExpr());
  }
  const clang::FieldDecl* field = component_in(context_, place);
  if (!field) return;
  const auto* member = llvm::cast<clang::MemberExpr>(place.IgnoreParenImpCasts());
  const Span span = span_of(*member);
  const std::string type =
      fmt::format("{}{} {}*", member->getType().isConstQualified() ? "const " : "",
                  space_of(*member, 0), metal_type(context_, field->getType()));
  edits_.prepend(span.first, fmt::format("(({}){}", type, member->isArrow() ? "" : "&"));
  edits_.replace({span.last - 1, span.last}, fmt::format(")[{}]", field->getFieldIndex()));
}

// A temporary is no place in a vector.
void Rewriter::bind_reference(const Expr& value) {
  if (value.isLValue() && !isa<clang::MaterializeTemporaryExpr, clang::FullExpr>(value))
    take_address(value);
}

void Rewriter::convert(const Expr& value, const std::string& type, Need need) {
  const Span span = span_of(value);
  const auto* literal = dyn_cast<clang::IntegerLiteral>(value.IgnoreImplicit());
  const Word& word = words_[span.first];
  const bool is_plain = literal && word.location.isFileID() &&
                        llvm::all_of(word.text, llvm::isDigit) &&
                        (word.text == "0" || word.text.front() != '0');
  if (is_plain && (type == "float" || type == "uint")) {
    edits_.append(span.first, type == "float" ? ".0f" : "u", need);
  } else if (isa<clang::ParenExpr>(value.IgnoreImplicit())) {
    edits_.prepend(span.first, type, need);
  } else {
    edits_.wrap(span, type + "(", ")", need);
  }
}

// A template's parameter is the right type in every instantiation. Another type may not be.
void Rewriter::convert_to(const Expr& value, QualType type) {
  const std::string parameter = parameter_named_by(type, function_);
  convert(value, parameter.empty() ? metal_type(context_, type, function_) : parameter,
          parameter.empty() ? Need::essential : Need::extra);
}

void Rewriter::visit_cast(const clang::CastExpr& cast) {
  const Expr& operand = *cast.getSubExpr();
  const clang::CastKind kind = cast.getCastKind();
  visit_class_cast(cast);
  if (kind == clang::CK_LValueToRValue) {
    note_read(&operand);
    // The components of Metal's `char4` are plain chars, which overloads and templates tell apart.
    if (cast.getType()->isSpecificBuiltinType(clang::BuiltinType::SChar) &&
        component_in(context_, operand) && !converted_.contains(&cast))
      convert(cast, "int8_t");
  } else {
    converted_.insert(&operand);
  }
  // Our own front end puts a string into constant memory where it follows a parenthesis or a comma.
  if (isa<clang::StringLiteral>(operand) &&
      !words_[span_of(operand).first - 1].is(tok::l_paren, tok::comma)) {
    edits_.wrap(span_of(operand), "(", ")");
  }
  if (kind == clang::CK_ArrayToPointerDecay) decays_.insert(operand.IgnoreParens());
  if (const auto* written = dyn_cast<clang::ExplicitCastExpr>(&cast)) {
    check_type(written->getTypeAsWritten(), cast.getExprLoc(), kind == clang::CK_LValueBitCast);
    rewrite_type(written->getTypeInfoAsWritten(), instance_.levels.lookup(&cast), 0);
    if (kind == clang::CK_LValueBitCast) take_address(operand);
    written_casts_.insert(operand.IgnoreImplicit());
    if (cast.getType()->isVoidType()) note_read(&operand);
  }
  if (kind == clang::CK_NullToPointer && cast.getType().getAsString() == "cudaStream_t" &&
      words_.find(operand.getExprLoc())) {
    edits_.replace(span_of(operand), "crosswarp::group_stream");
  }
  const bool is_narrow_number = cast.getType()->isIntegerType() &&
                                !cast.getType()->isBooleanType() &&
                                context_.ast.getTypeSize(cast.getType()) < 64;
  if (const Expr* bare = operand.IgnoreCasts();
      isa<clang::CStyleCastExpr>(cast) && is_narrow_number && bare->getType()->isPointerType()) {
    convert(*bare, "ulong");
  }
  if (kind == clang::CK_FloatingToIntegral && wraps(context_, cast.getType())) {
    const auto* literal = dyn_cast<clang::FloatingLiteral>(&operand);
    if (literal && literal->getValueAsApproximateDouble() < SCHAR_MAX) return;
    const std::string parameter = parameter_named_by(cast.getType(), function_);
    if (parameter.empty()) return convert(operand, word_type_for(cast.getType()));
    edits_.wrap(span_of(operand),
                fmt::format("{}<{}>(", context_.metal_name("cuda_wrapping"), parameter), ")",
                Need::extra);
  }
}

// `small += 0.5f` converts too.
bool Rewriter::visit_update(const clang::CompoundAssignOperator& update) {
  if (!update.getComputationResultType()->isFloatingType() || !wraps(context_, update.getType()))
    return false;
  spell_out(update, word_type_for(update.getType()) + std::string("("),
            " " + update.getOpcodeStr().drop_back().str(), ")", Need::essential);
  return true;
}

// Writes `a op= b` as `a = OPENING a SIGN b CLOSING`.
void Rewriter::spell_out(const clang::CompoundAssignOperator& update, const std::string& opening,
                         const std::string& sign, const std::string& closing, Need need) {
  if (update.getLHS()->HasSideEffects(context_.ast, false)) {
    context_.refuse(update.getOperatorLoc(),
                    "to be translated, this assignment's target must have no side effect; give it "
                    "a statement of its own");
  }
  const Span span = span_of(update);
  const std::size_t outer = edits_.find(span.first) ? edits_.find(span.first)->before.size() : 0;
  edits_.append(span.last, closing, need);
  visit(update.getLHS());
  const std::string target = edits_.copy(words_, span_of(*update.getLHS())).substr(outer);
  edits_.replace(words_.at(update.getOperatorLoc()), "= " + opening + target + sign, need);
  if (sign != "," &&
      isa<clang::BinaryOperator, clang::ConditionalOperator, clang::CXXOperatorCallExpr>(
          update.getRHS()->IgnoreUnlessSpelledInSource()))
    edits_.wrap(span_of(*update.getRHS()), "(", ")", need);
  visit(update.getRHS());
}

// CUDA shifts every bit out when the count is too large, and Metal takes it modulo the width.
bool Rewriter::visit_shift(const clang::BinaryOperator& shift) {
  const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&shift);
  const QualType type = compound ? compound->getComputationLHSType() : shift.getType();
  if (is_below(context_.ast, body(), *shift.getRHS(), std::int64_t(context_.ast.getTypeSize(type))))
    return false;
  const bool is_left =
      shift.getOpcode() == clang::BO_Shl || shift.getOpcode() == clang::BO_ShlAssign;
  const std::string helper =
      context_.metal_name(is_left ? "cuda_shift_left" : "cuda_shift_right") + "(";
  if (!compound) {
    edits_.wrap(span_of(shift), helper, ")", Need::extra);
    edits_.replace(words_.at(shift.getOperatorLoc()), ",", Need::extra);
    // A template would take a bit-field's declared type, and not the one that it is promoted to.
    if (shift.getLHS()->IgnoreImpCasts()->refersToBitField())
      edits_.prepend(span_of(shift).first, "+", Need::extra);
    return false;
  }
  spell_out(*compound, helper, ",", ")", Need::extra);
  return true;
}

}  // namespace crosswarp::translation
