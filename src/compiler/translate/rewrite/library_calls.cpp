#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"
#include "core/limits.hpp"

namespace crosswarp::translation {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using llvm::isa;
using llvm::StringRef;

unsigned written_arguments(const clang::CallExpr& call) {
  return llvm::count_if(call.arguments(),
                        [](const Expr* each) { return !each->isDefaultArgument(); });
}

void find_dependent_calls(const clang::Stmt* code, llvm::DenseSet<clang::SourceLocation>& found) {
  if (!code) return;
  const auto* call = dyn_cast<clang::CallExpr>(code);
  if (call && call->isTypeDependent()) found.insert(call->getRParenLoc());
  for (const clang::Stmt* child : code->children()) find_dependent_calls(child, found);
}

// A shuffle's width that no template argument could make other than its default.
bool is_whole_warp(const clang::ParmVarDecl& parameter, const Expr& argument) {
  const Expr* bare = argument.IgnoreImpCasts();
  const auto* name = dyn_cast<clang::DeclRefExpr>(bare);
  const bool is_fixed = name
                            ? name->getDecl()->getDeclContext()->isFileContext()
                            : isa<clang::IntegerLiteral>(bare) && bare == argument.IgnoreImplicit();
  Expr::EvalResult width;
  return parameter.getName() == "width" && is_fixed &&
         bare->EvaluateAsInt(width, parameter.getASTContext()) && width.Val.getInt() == warp_size;
}

bool needs_no_parentheses(const Expr& operand) {
  const Expr* bare = operand.IgnoreImplicit();
  return !isa<clang::BinaryOperator, clang::ConditionalOperator, clang::CXXOperatorCallExpr>(bare);
}

// One argument's place in a rule's text.
struct Slot {
  StringRef before;
  unsigned argument;
  bool is_converted;
  bool stands_alone;
};

std::vector<Slot> slots_in(StringRef& text) {
  std::vector<Slot> slots;
  for (std::size_t at = 0; (at = text.find_first_of("$%")) != StringRef::npos;
       text = text.substr(at + 2)) {
    const StringRef before = text.take_front(at);
    const StringRef after = text.substr(at + 2);
    slots.push_back({before, unsigned(text[at + 1] - '0'), text[at] == '$',
                     (before.ends_with("(") || before.ends_with(", ")) &&
                         (after.starts_with(")") || after.starts_with(","))});
  }
  return slots;
}

}  // namespace

bool Rewriter::depends_on_template(const clang::CallExpr& call) {
  if (!function_ || !function_->isTemplateInstantiation()) return false;
  if (!dependent_calls_)
    find_dependent_calls(pattern_of(*function_).getBody(), dependent_calls_.emplace());
  return dependent_calls_->contains(call.getRParenLoc());
}

std::string Rewriter::key_of(const clang::CallExpr& call, const clang::FunctionDecl& callee) {
  std::vector<std::string> types;
  for (unsigned index = 0; index < std::min(written_arguments(call), callee.getNumParams());
       ++index) {
    if (is_whole_warp(*callee.getParamDecl(index), *call.getArg(index))) break;
    const clang::QualType type = callee.getParamDecl(index)->getType().getNonReferenceType();
    const clang::QualType element = type->isPointerType() ? type->getPointeeType() : type;
    const bool is_named = is_number(context_, element) || library_class(context_, element);
    const std::string name = is_named ? metal_type(context_, element) : "other";
    types.push_back(type->isPointerType()
                        ? fmt::format("{} {}*", space_of(*call.getArg(index), 1), name)
                        : name);
  }
  std::string name = callee.getNameAsString();
  const auto* arguments = callee.getTemplateSpecializationArgs();
  if (arguments && arguments->get(0).getKind() == clang::TemplateArgument::Integral) {
    name += fmt::format("<{}>", arguments->get(0).getAsIntegral().getExtValue());
  }
  const auto* scope = dyn_cast<clang::NamespaceDecl>(callee.getDeclContext());
  if (scope && !scope->getName().starts_with("__")) name.insert(0, scope->getNameAsString() + "::");
  return fmt::format("{}({}){}", name, fmt::join(types, ","), depends_on_template(call) ? "?" : "");
}

void Rewriter::call_library(const clang::CallExpr& call, const clang::FunctionDecl& callee) {
  const llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
  if (const auto* operation = dyn_cast<clang::CXXOperatorCallExpr>(&call)) {
    if (operation->isComparisonOp() && components_of(context_, arguments[0]->getType()) != 0) {
      edits_.wrap(span_of(call), context_.metal_name("all") + "(", ")");
    }
    return visit_arguments(callee, arguments);
  }
  const std::string name = callee.getNameAsString();
  if (call_service(call, name)) return;
  for (const clang::ParmVarDecl* each : callee.parameters()) {
    if (each->getType()->isPointerType()) check_type(each->getType(), call.getExprLoc(), false);
  }
  std::optional<Rule> rule = rule_for_call(key_of(call, callee));
  if (!rule && is_helper(name)) rule = Rule{.text = "helper"};
  if (!rule || rule->is_refusal) {
    context_.refuse(
        call.getBeginLoc(),
        rule
            ? rule->text
            : fmt::format("'{}' has no counterpart in Metal; write it with other functions", name));
  }
  StringRef text = rule->text;
  if (!text.consume_front("helper")) return apply(text, call);

  context_.helpers.insert(name);
  const auto* named = dyn_cast<clang::DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
  const auto* scope = dyn_cast<clang::NamespaceDecl>(callee.getDeclContext());
  if (scope && (scope->getName() == "cooperative_groups" || scope->getName() == "cuda")) {
    context_.helpers.insert(scope->getName());
  } else if (named && named->hasQualifier()) {
    edits_.replace({span_of(*named).first, words_.at(named->getLocation())}, name);
  }
  if (!text.empty()) {
    edits_.prepend(words_.at(call.getRParenLoc()),
                   (written_arguments(call) == 0 ? "" : ", ") + fill_in(text.ltrim(), call));
  }
  visit_arguments(callee, arguments);
}

void Rewriter::call_library_method(const clang::CallExpr& call,
                                   const clang::CXXMethodDecl& method) {
  const llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
  const auto* member = dyn_cast<clang::CXXMemberCallExpr>(&call);
  if (member && method.isConst()) note_read(member->getImplicitObjectArgument());
  if (method.getIdentifier()) {
    const std::string key =
        fmt::format("{}::{}()", method.getParent()->getName().str(), method.getName().str());
    if (const auto rule = rule_for_call(key); rule && rule->is_refusal)
      context_.refuse(call.getExprLoc(), rule->text);
    context_.helpers.insert(method.getName());
  } else if (isa<clang::CXXConversionDecl>(method) && member &&
             !words_.find(method.getLocation())) {
    if (method.getParent()->getName() == "dim3" || is_number(context_, member->getObjectType())) {
      return visit(member->getImplicitObjectArgument());
    }
  }
  if (isa<clang::CXXOperatorCallExpr>(call)) {
    visit(arguments.front());
    return visit_arguments(method, arguments.drop_front());
  }
  visit(call.getCallee());
  visit_arguments(method, arguments);
}

// Metal's overloads take only arguments of one type, where CUDA's convert them.
void Rewriter::match_parameter(const clang::CallExpr& call, unsigned index) {
  const clang::FunctionDecl& callee = *call.getDirectCallee();
  const Expr& argument = *call.getArg(index);
  const clang::QualType given = argument.IgnoreUnlessSpelledInSource()->getType();
  const bool may_mix =
      callee.getIdentifier() && (callee.getName() == "min" || callee.getName() == "max");
  const clang::QualType wanted =
      (may_mix ? callee.getReturnType() : callee.getParamDecl(index)->getType())
          .getNonReferenceType();
  if (!is_number(context_, wanted) || library_class(context_, wanted)) return;
  const bool is_promoted = callee.getPrimaryTemplate() && callee.getReturnType()->isDoubleType();
  const std::string type = is_promoted ? "float" : metal_type(context_, wanted);
  const bool is_overloaded =
      !callee.getDeclContext()->lookup(callee.getDeclName()).isSingleResult();
  const bool may_vary =
      depends_on_template(call) && !isa<clang::FloatingLiteral>(argument.IgnoreImplicit());
  if (type == metal_type(context_, given) && (is_overloaded || !may_vary)) return;
  const std::string written =
      is_overloaded && may_vary && !is_promoted ? metal_type(context_, wanted, function_) : type;
  // No instantiation is harmed by a float where the function has no overloads for integers.
  const bool is_real = type == "float" && !may_mix && callee.getIdentifier() &&
                       !llvm::is_contained({"abs", "clamp"}, callee.getName()) &&
                       !callee.getName().starts_with("__shfl");
  convert(argument, written, written == type && !is_real ? Need::essential : Need::extra);
}

std::string Rewriter::fill_in(StringRef text, const clang::CallExpr& call) {
  std::string result;
  while (!text.empty()) {
    const bool is_field = text.consume_front("{");
    const StringRef name =
        text.take_while([](char each) { return llvm::isAlnum(each) || each == '_'; });
    if (name.empty()) {
      result += text.front();
    } else if (!is_field) {
      result +=
          result.ends_with("::") || result.ends_with('.') ? name.str() : context_.metal_name(name);
      if (is_helper(name)) context_.helpers.insert(name);
    } else if (name == "space") {
      result += space_of(*call.getArg(0), 1);
    } else {
      result += need({position_named(name).value_or(name == "lane" ? Supply::Kind::lane
                                                                   : Supply::Kind::votes)});
    }
    text = text.substr(std::max<std::size_t>(name.size(), 1) + is_field);
  }
  return result;
}

// Arguments that keep their order stay where they are, with their layout and their macros.
void Rewriter::apply(StringRef pattern, const clang::CallExpr& call) {
  const std::vector<Slot> slots = slots_in(pattern);
  const Span whole = span_of(call);
  const bool is_in_order =
      std::ranges::adjacent_find(slots, std::greater_equal(), &Slot::argument) == slots.end();
  const Edit outer_first = edits_.find(whole.first) ? *edits_.find(whole.first) : Edit();
  const Edit outer_last = edits_.find(whole.last) ? *edits_.find(whole.last) : Edit();
  for (unsigned index = 0; index < written_arguments(call); ++index) {
    const Expr& argument = *call.getArg(index);
    const auto uses = std::ranges::count(slots, index, &Slot::argument);
    if (uses != 1 && argument.HasSideEffects(context_.ast, false)) {
      context_.refuse(argument.getExprLoc(),
                      "to be translated, this argument must have no side effect; give it a "
                      "statement of its own");
    }
    if (uses == 0) continue;
    const Slot& slot = *std::ranges::find(slots, index, &Slot::argument);
    if (!slot.stands_alone && !needs_no_parentheses(argument))
      edits_.wrap(span_of(argument), "(", ")");
    if (slot.is_converted) match_parameter(call, index);
    if (argument.getType()->isFunctionPointerType()) {
      name_kernel(argument);
      continue;
    }
    if (argument.getType().isConstQualified()) note_read(&argument);
    visit(&argument);
  }
  if (!is_in_order) {
    std::string text;
    for (const Slot& slot : slots)
      text +=
          fill_in(slot.before, call) + edits_.copy(words_, span_of(*call.getArg(slot.argument)));
    edits_.overwrite(whole, text + fill_in(pattern, call));
    return edits_.wrap(whole, outer_first.before, outer_last.after);
  }
  // Brackets and commas stay the same words, so that a macro's stay paired.
  const auto write = [&](Span gap, std::string text) {
    const bool opens = gap.first == whole.first && !slots.empty();
    const unsigned bracket = words_.partner(whole.last);
    const std::size_t open = opens ? text.find('(') : std::string::npos;
    if (open != std::string::npos) {
      edits_.replace({gap.first, bracket - 1}, text.substr(0, open));
      return edits_.replace({bracket, gap.last}, text.substr(open));
    }
    if (gap.first == gap.last && text == ", ") return;
    if (gap.last != whole.last && text.ends_with(' ')) text.pop_back();
    if (gap.last != whole.last || slots.empty()) return edits_.replace(gap, text);
    edits_.replace(gap, "");
    edits_.replace(gap.last, text);
  };
  unsigned next = whole.first;
  for (const Slot& slot : slots) {
    const Span argument = span_of(*call.getArg(slot.argument));
    write({next, argument.first - 1}, fill_in(slot.before, call));
    next = argument.last + 1;
  }
  write({next, whole.last}, fill_in(pattern, call));
}

}  // namespace crosswarp::translation
