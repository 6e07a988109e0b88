// Writes a call as a rule of calls.txt says.
#include <llvm/ADT/StringExtras.h>

#include "compiler/translate/library/helpers.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {
namespace {

using clang::Expr;
using llvm::isa;
using llvm::StringRef;

bool needs_no_parentheses(const Expr& operand, bool has_postfix) {
  if (isa<clang::ParenExpr>(operand.IgnoreImplicit())) return true;
  const Expr* bare = operand.IgnoreUnlessSpelledInSource();
  if (has_postfix && isa<clang::UnaryOperator, clang::CStyleCastExpr>(bare)) return false;
  return !isa<clang::BinaryOperator, clang::ConditionalOperator, clang::CXXOperatorCallExpr>(bare);
}

// `visit_cast` sees to the integers of under 32 bits.
bool is_truncated(const clang::ASTContext& ast, const Expr& argument) {
  const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&argument);
  return cast && cast->getCastKind() == clang::CK_FloatingToIntegral &&
         ast.getTypeSize(cast->getType()) >= 32;
}

// One argument's place in a rule's text.
struct Slot {
  StringRef before;
  unsigned argument;
  bool is_converted;
  bool stands_alone;
  bool has_postfix;
};

std::vector<Slot> slots_in(StringRef& text) {
  std::vector<Slot> slots;
  for (std::size_t at = 0; (at = text.find_first_of("$%")) != StringRef::npos;
       text = text.substr(at + 2)) {
    const StringRef before = text.take_front(at);
    const StringRef after = text.substr(at + 2);
    slots.push_back({before, unsigned(text[at + 1] - '0'), text[at] == '$',
                     (before.ends_with("(") || before.ends_with(", ")) &&
                         (after.starts_with(")") || after.starts_with(",")),
                     after.starts_with(".") || after.starts_with("[")});
  }
  return slots;
}

}  // namespace

unsigned written_arguments(const clang::CallExpr& call) {
  return llvm::count_if(call.arguments(),
                        [](const clang::Expr* each) { return !each->isDefaultArgument(); });
}

std::string Rewriter::fill_in(StringRef text, const clang::CallExpr& call) {
  std::string result;
  while (!text.empty()) {
    const bool is_field = text.size() > 1 && llvm::isAlpha(text[1]) && text.consume_front("{");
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
      result += need({supply_named(name)});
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
    if (!slot.stands_alone && !needs_no_parentheses(argument, slot.has_postfix))
      edits_.wrap(span_of(argument), "(", ")");
    if (slot.is_converted || is_truncated(context_.ast, argument)) match_parameter(call, index);
    note_operand(argument);
    if (argument.getType()->isFunctionPointerType()) {
      const clang::FunctionDecl* function = function_in(instance_, argument);
      if (!function || is_kernel(*function)) {
        name_kernel(argument);
        continue;
      }
      pass_function(argument);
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
