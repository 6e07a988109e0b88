#include "compiler/translate/rewrite/supplies.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeLoc.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"
#include "compiler/translate/rewrite/supply_text.hpp"

namespace crosswarp::translation {
namespace {

using Kind = Supply::Kind;
using llvm::isa;

// A launched kernel has its own positions and shared memory.
bool is_passed(const Supply& supply, const Rewriting& callee) {
  return supply.kind == Kind::variable || !is_kernel(*callee.instance->function);
}

// An instantiation's shared memory and variables are its own.
bool is_alike_in_instances(const Supply& supply) {
  return supply.kind != Kind::shared &&
         !llvm::isa_and_nonnull<clang::VarTemplateSpecializationDecl>(supply.variable);
}

bool is_indirect(const Call& call) {
  const auto* made = llvm::dyn_cast_or_null<clang::CallExpr>(call.expression);
  return made && !isa<clang::CUDAKernelCallExpr>(made) &&
         (!made->getDirectCallee() || isa<clang::SubstNonTypeTemplateParmExpr>(made->getCallee()));
}

// Parameters with defaults, and packs, must stay last.
bool takes_supplies_first(const clang::FunctionDecl& function) {
  return !is_kernel(function) &&
         llvm::any_of(pattern_of(function).getMostRecentDecl()->parameters(),
                      [](auto* each) { return each->hasDefaultArg() || each->isParameterPack(); });
}

class Passing {
 public:
  Passing(Context& context, Spaces& spaces, std::deque<Rewriting>& functions)
      : context_(context), words_(context.words), spaces_(spaces), functions_(functions) {
    for (Rewriting& each : functions) {
      by_instance_[each.instance] = &each;
      llvm::append_range(whole_arrays_, each.whole_arrays);
    }
  }

  void run() {
    while (spread_needs()) {
    }
    for (Rewriting& each : functions_) {
      const SupplyText text(context_, spaces_, each, whole_arrays_);
      llvm::DenseSet<const clang::Expr*> done;
      for (const Call& call : each.calls) {
        if (!done.insert(call.expression).second && call.expression) continue;
        add_arguments(each, text, call);
      }
      for (const Lambda& lambda : each.lambdas) add_captures(each, text, lambda);
      if (!each.instance->function->isDefaulted()) add_parameters(each, text);
    }
  }

 private:
  // The instantiations of a template have one text, so they all take what any of them needs. So do
  // the functions that one call reaches through a template's parameter.
  bool spread_needs() {
    bool has_grown = false;
    llvm::DenseMap<const clang::FunctionDecl*, std::set<Supply>> by_pattern;
    llvm::DenseMap<clang::SourceLocation, std::set<Supply>> by_call;
    for (Rewriting& each : llvm::reverse(functions_)) {
      for (const Call& call : each.calls) {
        const Rewriting& callee = *by_instance_.at(call.callee);
        for (const Supply& supply : callee.needs) {
          if (!is_passed(supply, callee)) continue;
          has_grown |= each.needs.insert(supply).second;
          if (is_indirect(call) && is_alike_in_instances(supply))
            by_call[call.expression->getEndLoc()].insert(supply);
          each.passes_dynamic_memory |= supply.kind == Kind::dynamic_shared;
        }
      }
      for (const Supply& supply : each.needs) {
        if (is_alike_in_instances(supply))
          by_pattern[&pattern_of(*each.instance->function)].insert(supply);
      }
    }
    for (Rewriting& each : functions_) {
      for (const Supply& supply : by_pattern[&pattern_of(*each.instance->function)]) {
        has_grown |= each.needs.insert(supply).second;
      }
      for (const Call& call : llvm::make_filter_range(each.calls, is_indirect)) {
        for (const Supply& supply : by_call[call.expression->getEndLoc()])
          has_grown |= by_instance_.at(call.callee)->needs.insert(supply).second;
      }
    }
    return has_grown;
  }

  void add_arguments(Rewriting& caller, const SupplyText& text, const Call& call) {
    const Rewriting& callee = *by_instance_.at(call.callee);
    const clang::FunctionDecl& function = *callee.instance->function;
    std::vector<std::string> names;
    for (const Supply& supply : callee.needs) {
      if (is_passed(supply, callee)) names.push_back(text.name(supply));
    }
    if (names.empty() || (is_kernel(function) && !call.expression)) return;
    const std::string list = fmt::format("{}", fmt::join(names, ", "));
    if (isa<clang::CXXConversionDecl>(function) && call.expression) {
      const auto* object =
          llvm::cast<clang::CXXMemberCallExpr>(call.expression)->getImplicitObjectArgument();
      return caller.edits.append(words_.at(object->getEndLoc()),
                                 fmt::format(".converted({})", list));
    }
    clang::SourceLocation close;
    if (function.getOverloadedOperator() == clang::OO_Subscript && call.expression &&
        isa<clang::CXXOperatorCallExpr>(call.expression)) {
      const unsigned last = words_.at(call.expression->getEndLoc());
      caller.edits.replace(words_.partner(last), "." + operator_name(context_, function) + "(");
      return caller.edits.replace(last, ", " + list + ")");
    }
    if (const auto* made = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(call.expression)) {
      close = made->getParenOrBraceRange().getEnd();
      if (close.isInvalid() && made->getNumArgs() == 0 && !made->getType()->isArrayType() &&
          words_[words_.at(made->getLocation()) + 1].is(tok::semi, tok::comma)) {
        return caller.edits.append(words_.at(made->getLocation()), "(" + list + ")");
      }
    } else if (call.expression && (!function.isOverloadedOperator() ||
                                   function.getOverloadedOperator() == clang::OO_Call)) {
      close = llvm::cast<clang::CallExpr>(call.expression)->getRParenLoc();
    }
    if (close.isInvalid()) {
      context_.refuse(call.expression ? call.expression->getExprLoc() : function.getLocation(),
                      fmt::format("in Metal '{}' must be passed {}, and it cannot take arguments "
                                  "here; make it a function with a name",
                                  function.getNameAsString(), list));
    }
    const Span brackets{words_.partner(words_.at(close)), words_.at(close)};
    const Edit* closing = caller.edits.find(brackets.last);
    const bool is_empty = brackets.first + 1 == brackets.last && !is_kernel(function) &&
                          (!closing || closing->before.empty());
    if (takes_supplies_first(function)) {
      caller.edits.append(brackets.first, list + (is_empty ? "" : ", "));
    } else {
      caller.edits.prepend(brackets.last, (is_empty ? "" : ", ") + list);
    }
  }

  // A lambda that may be returned takes copies, as the parameters end with their function.
  void add_captures(Rewriting& owner, const SupplyText& text, const Lambda& lambda) {
    const clang::FunctionDecl& function = *owner.instance->function;
    const bool may_leave = function.getReturnType()->isRecordType();
    const clang::LambdaCaptureDefault given = lambda.expression->getCaptureDefault();
    std::set<Supply> needs = lambda.needs;
    for (const Call& call : lambda.calls) {
      const Rewriting& callee = *by_instance_.at(call.callee);
      for (const Supply& supply : callee.needs) {
        if (is_passed(supply, callee)) needs.insert(supply);
      }
    }
    const Span brackets = words_.of(lambda.expression->getIntroducerRange());
    const bool is_empty = brackets.first + 1 == brackets.last;
    if (is_empty && !may_leave && (!needs.empty() || !lambda.tables.empty()))
      return owner.edits.prepend(brackets.last, "&");
    std::vector<std::string> captures;
    const auto add = [&](const std::string& name, bool is_copy) {
      if (given != (is_copy ? clang::LCD_ByCopy : clang::LCD_ByRef))
        captures.push_back((is_copy ? "" : "&") + name);
    };
    for (const Supply& supply : needs) {
      if (supply.kind < Kind::shared || !is_kernel(function))
        add(text.name(supply), may_leave && text.is_value(supply));
    }
    for (const clang::VarDecl* table : lambda.tables)
      add(allowed_name(table->getName()), may_leave);
    if (!captures.empty())
      owner.edits.prepend(brackets.last,
                          fmt::format("{}{}", is_empty ? "" : ", ", fmt::join(captures, ", ")));
  }

  void add_parameters(Rewriting& out, const SupplyText& text) {
    const clang::FunctionDecl& function = *out.instance->function;
    const clang::FunctionDecl& pattern = pattern_of(function);
    std::vector<std::string> parameters;
    std::vector<std::string> prologue;
    for (const Supply& supply : out.needs) {
      const bool is_local = is_kernel(function) && supply.kind >= Kind::shared;
      (is_local ? prologue : parameters)
          .push_back(text.declaration(supply, out.buffers) + (is_local ? ";" : ""));
    }
    llvm::append_range(prologue, out.prologue);
    for (const clang::VarDecl* array : out.dynamic_arrays) {
      if (array == text.sole_dynamic_array()) continue;
      if (!array->isLocalVarDecl()) {
        prologue.push_back(text.dynamic_array(*array));
      } else {
        unsigned end = words_.at(array->getEndLoc());
        while (!words_[end].is(tok::semi)) ++end;
        out.edits.prepend(end, text.dynamic_array(*array));
      }
    }
    for (const std::string& statement : llvm::reverse(prologue)) {
      out.edits.append(words_.at(function.getBody()->getBeginLoc()), mark::statement + statement);
    }
    if (parameters.empty()) return;
    const std::string comma =
        is_kernel(function) || parameters.size() > 2 ? std::string{',', mark::new_line} : ", ";
    const std::string list = fmt::format("{}", fmt::join(parameters, comma));
    const bool is_empty = is_kernel(function) ? out.parameters == 0 : pattern.param_empty();
    for (const clang::FunctionDecl* written : declarations_of(context_, function)) {
      const Span brackets = parameters_of(context_, *written);
      if (pattern.param_empty() && words_[brackets.first + 1].is(tok::kw_void))
        out.edits.replace(brackets.first + 1, "");
      if (takes_supplies_first(function)) {
        out.edits.append(brackets.first, list + comma);
      } else {
        out.edits.prepend(brackets.last, (is_empty ? "" : comma) + list);
      }
      if (function.getOverloadedOperator() == clang::OO_Subscript) {
        out.edits.replace({words_.at(written->getLocation()), brackets.first - 1},
                          operator_name(context_, function));
      } else if (isa<clang::CXXConversionDecl>(written)) {
        const unsigned name = words_.at(written->getLocation());
        out.edits.replace(name, "");
        if (words_[name - 1].is(tok::kw_explicit)) out.edits.replace(name - 1, "");
        out.edits.prepend(brackets.first, " converted");
      }
    }
  }

  Context& context_;
  const Words& words_;
  Spaces& spaces_;
  std::deque<Rewriting>& functions_;
  llvm::DenseMap<const Instance*, Rewriting*> by_instance_;
  std::vector<const clang::VarDecl*> whole_arrays_;
};

}  // namespace

void pass_supplies(Context& context, Spaces& spaces, std::deque<Rewriting>& functions) {
  Passing(context, spaces, functions).run();
}

}  // namespace crosswarp::translation
