// Where Metal initialises otherwise than CUDA, whose vectors are structs.
#include <clang/AST/DeclTemplate.h>

#include "compiler/translate/analysis/classes.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {
namespace {

using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;

bool is_given(const clang::Expr* value) {
  return value && !isa<clang::ImplicitValueInitExpr>(value);
}

std::string repeated(const char* text, unsigned count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

bool is_dim3(const Context& context, QualType type) {
  const clang::CXXRecordDecl* record = library_class(context, type);
  return record && !type->isReferenceType() && record->getName() == "dim3";
}

// Those that have been needed, in the instantiations of the member's class.
std::vector<const clang::Expr*> instantiated_initialisers(const clang::FieldDecl& field) {
  std::vector<const clang::Expr*> values;
  for (const auto* each : instantiations_of(*llvm::cast<clang::CXXRecordDecl>(field.getParent()))) {
    for (const clang::FieldDecl* own : each->fields()) {
      if (own->getLocation() == field.getLocation() && own->getInClassInitializer())
        values.push_back(own->getInClassInitializer());
    }
  }
  return values;
}

}  // namespace

// Metal allows no narrowing in braces.
void Rewriter::convert_in_braces(const Expr& value) {
  note_operand(value);
  const QualType type = value.getType();
  const Expr* source = value.IgnoreParenImpCasts();
  if (!type->isArithmeticType() || !source->getType()->isArithmeticType() ||
      metal_type(context_, type) == metal_type(context_, source->getType())) {
    return;
  }
  const std::uint64_t bits = context_.ast.getTypeSize(type);
  Expr::EvalResult known;
  const bool is_small = source->EvaluateAsInt(known, context_.ast) &&
                        !known.Val.getInt().isNegative() &&
                        known.Val.getInt().getActiveBits() <
                            std::min<std::uint64_t>(24, bits + type->isUnsignedIntegerType());
  const bool is_wider = !type->isUnsignedIntegerType() && source->isEvaluatable(context_.ast) &&
                        source->getType()->isSpecificBuiltinType(clang::BuiltinType::Int) &&
                        bits >= 32;
  if (!is_small && !is_wider) convert_to(value, type);
}

void Rewriter::visit_list(const clang::InitListExpr& list) {
  if (!list.isTransparent() && components_of(context_, list.getType()) != 0) complete_vector(list);
  for (const Expr* value : list.inits()) {
    if (!is_given(value)) continue;
    // One that the list leaves out has the initialiser that its member is given.
    if (is_dim3(context_, value->getType()) && value->getBeginLoc() == list.getEndLoc()) continue;
    convert_in_braces(*value);
    bind_reference(*value);
    visit(value);
  }
}

// Metal's vectors need their own braces and all their components, and take no designators.
void Rewriter::complete_vector(const clang::InitListExpr& list) {
  const clang::InitListExpr& written = list.isSyntacticForm() ? list : *list.getSyntacticForm();
  std::optional<Span> all;
  unsigned filled = 0;
  for (const auto [index, value] : llvm::enumerate(list.inits())) {
    if (!is_given(value)) continue;
    Span span = span_of(*value);
    if (all && span.first < all->last)
      context_.refuse(value->getExprLoc(), "Metal takes a vector's components only in their order");
    if (words_[span.first - 1].is(tok::equal) && words_[span.first - 3].is(tok::period)) {
      edits_.replace({span.first - 3, span.first - 1}, "");
      edits_.prepend(span.first, repeated("0, ", index - filled));
      if (written.hasDesignatedInit()) span.first -= 3;
    }
    all = {all ? all->first : span.first, span.last};
    filled = index + 1;
  }
  if (!all) return;
  const bool has_braces = written.isExplicit() && words_[all->first - 1].is(tok::l_brace) &&
                          words_.at(written.getLBraceLoc()) == all->first - 1;
  const std::string rest = repeated(", 0", components_of(context_, list.getType()) - filled);
  if (!has_braces || !rest.empty())
    edits_.wrap(*all, has_braces ? "" : "{", rest + (has_braces ? "" : "}"));
}

// `float4(x)` sets the first component, where Metal's would set them all.
void Rewriter::visit_parentheses(const clang::CXXParenListInitExpr& list) {
  const llvm::ArrayRef<const Expr*> given = list.getUserSpecifiedInitExprs();
  const unsigned components = components_of(context_, list.getType());
  const auto* literal = dyn_cast<clang::IntegerLiteral>(given.front()->IgnoreImpCasts());
  const bool is_zero = given.size() == 1 && literal && literal->getValue() == 0;
  if (components > given.size() && !is_zero) {
    const bool is_cast = given.size() == 1 && written_casts_.contains(&list);
    edits_.wrap({span_of(*given.front()).first, span_of(*given.back()).last},
                is_cast ? metal_type(context_, list.getType(), function_) + "(" : "",
                repeated(", 0", components - given.size()) + (is_cast ? ")" : ""));
  }
  for (const Expr* value : given) visit(value);
}

// `Sum sum(float(x));` would declare a function.
void Rewriter::keep_a_variable(unsigned name) {
  if (!words_[name + 1].is(tok::l_paren)) return;
  const unsigned close = words_.partner(name + 1);
  unsigned end = name + 2;
  for (; end < close && !words_[end].is(tok::comma); ++end) end = words_.partner(end);
  const std::string value = edits_.copy(words_, {name + 2, end - 1});
  if (!is_metal_type(llvm::StringRef(value).split('(').first)) return;
  edits_.append(name + 1, "(", Need::extra);
  edits_.prepend(end, ")", Need::extra);
}

void Rewriter::rewrite_initialiser(const clang::FieldDecl& field) {
  const Expr* written = field.getInClassInitializer();
  if (!written) {
    if (is_dim3(context_, field.getType()) && !field.getParent()->isUnion() &&
        !context_.shared_classes.contains(field.getParent()->getLocation()))
      edits_.append(words_.at(field.getLocation()), " = {1, 1, 1}");
    return;
  }
  if (!written->isInstantiationDependent()) {
    spaces_.analyse(instance_, *written);
    return visit(written);
  }
  const Span span = span_of(*written);
  Edits merged;
  merged.discarded = {span};
  for (const Expr* value : instantiated_initialisers(field)) {
    Rewriting inner{&instance_};
    spaces_.analyse(instance_, *value);
    Rewriter(context_, spaces_, inner).visit(value);
    if (merged.merge(inner.edits, span)) {
      context_.refuse(field.getLocation(),
                      "this initialiser would differ in Metal from one instantiation to another; "
                      "set the member in a constructor");
    }
    out_.needs.merge(inner.needs);
    llvm::append_range(out_.calls, inner.calls);
  }
  edits_.add(merged, span);
}

}  // namespace crosswarp::translation
