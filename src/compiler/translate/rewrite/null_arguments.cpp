#include "compiler/translate/rewrite/null_arguments.hpp"

#include <fmt/core.h>

#include "compiler/translate/analysis/types.hpp"

namespace crosswarp::translation {
namespace {

using clang::Expr;
using llvm::dyn_cast_or_null;

class NullArguments {
 public:
  NullArguments(Context& context, const Spaces& spaces, const std::deque<Rewriting>& functions)
      : context_(context), spaces_(spaces), functions_(functions) {}

  void type(Rewriting& caller, const Call& call, llvm::ArrayRef<const Expr*> arguments,
            clang::SourceLocation close) const {
    std::string defaults;
    std::size_t needed = 0;
    for (const auto [parameter, argument] :
         llvm::zip(call.callee->function->parameters(), arguments)) {
      const std::string cast = cast_for(caller, *call.callee, *parameter, *argument);
      if (const auto* left_out = llvm::dyn_cast<clang::CXXDefaultArgExpr>(argument)) {
        const Span value = context_.words.of(left_out->getExpr()->getSourceRange());
        const Rewriting& callee = *llvm::find_if(
            functions_, [&](const Rewriting& each) { return each.instance == call.callee; });
        defaults += (argument == arguments.front() ? "" : ", ") + cast +
                    callee.edits.copy(context_.words, value);
        if (!cast.empty()) needed = defaults.size();
      } else if (!cast.empty()) {
        caller.edits.prepend(context_.words.at(argument->getBeginLoc()), cast);
      }
    }
    if (needed != 0 && close.isValid())
      caller.edits.prepend(context_.words.at(close), defaults.substr(0, needed));
  }

 private:
  std::string cast_for(const Rewriting& caller, const Instance& callee,
                       const clang::ParmVarDecl& parameter, const Expr& argument) const {
    const Levels levels = callee.levels.lookup(&parameter);
    const auto* left_out = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&argument);
    if (!parameter.getType()->isPointerType() || levels.size() != 2 ||
        !(left_out ? left_out->getExpr() : &argument)
             ->IgnoreParenImpCasts()
             ->isNullPointerConstant(context_.ast, Expr::NPC_NeverValueDependent)) {
      return "";
    }
    const Space space = spaces_[levels[1]];
    const auto differs = [&](const Rewriting& other) {
      const clang::FunctionDecl& function = *other.instance->function;
      const unsigned index = parameter.getFunctionScopeIndex();
      if (&pattern_of(function) != &pattern_of(*callee.function) ||
          index >= function.getNumParams())
        return false;
      const Levels its = other.instance->levels.lookup(function.getParamDecl(index));
      return its.size() == 2 && spaces_[its[1]] != space;
    };
    if (llvm::none_of(functions_, differs)) return "";
    const clang::QualType element = parameter.getType()->getPointeeType();
    return fmt::format("({}{} {}*)", element.isConstQualified() ? "const " : "", name_of(space),
                       metal_type(context_, element, caller.instance->function));
  }

  Context& context_;
  const Spaces& spaces_;
  const std::deque<Rewriting>& functions_;
};

}  // namespace

void type_null_arguments(Context& context, const Spaces& spaces, std::deque<Rewriting>& functions) {
  const NullArguments nulls(context, spaces, functions);
  for (Rewriting& caller : functions) {
    llvm::DenseSet<const Expr*> done;
    for (const Call& call : caller.calls) {
      if (!done.insert(call.expression).second) continue;
      if (const auto* made = dyn_cast_or_null<clang::CXXConstructExpr>(call.expression)) {
        nulls.type(caller, call, {made->getArgs(), made->getNumArgs()},
                   made->getParenOrBraceRange().getEnd());
      } else if (const auto* called = dyn_cast_or_null<clang::CallExpr>(call.expression);
                 called &&
                 !llvm::isa<clang::CXXOperatorCallExpr, clang::CUDAKernelCallExpr>(called)) {
        nulls.type(caller, call, {called->getArgs(), called->getNumArgs()}, called->getRParenLoc());
      }
    }
  }
}

}  // namespace crosswarp::translation
