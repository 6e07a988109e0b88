#include "compiler/front/initialisers.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Evaluator.h>

#include "compiler/ir/expand_copies.hpp"
#include "compiler/ir/inline_calls.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/ir/simplify.hpp"

namespace crosswarp::front {
namespace {

void remove_annotation_calls(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const llvm::Intrinsic::ID id = function.getIntrinsicID();
    if (id != llvm::Intrinsic::var_annotation && id != llvm::Intrinsic::ptr_annotation) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      if (!call->use_empty()) call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
  }
}

// Runs one initialiser now, and gives its variable the value.
bool evaluate(llvm::Function& initialiser, ir::Passes& passes) {
  ir::inline_calls(initialiser, passes);
  ir::expand_copies(initialiser);
  ir::simplify(initialiser, passes);
  const llvm::TargetLibraryInfoImpl library(initialiser.getParent()->getTargetTriple());
  const llvm::TargetLibraryInfo functions(library);
  llvm::Evaluator evaluator(initialiser.getDataLayout(), &functions);
  llvm::Constant* result = nullptr;
  if (!evaluator.EvaluateFunction(&initialiser, result, llvm::SmallVector<llvm::Constant*>())) {
    return false;
  }
  for (const auto& [variable, value] : evaluator.getMutatedInitializers()) {
    variable->setInitializer(value);
    variable->setConstant(true);
  }
  return true;
}

// Clang makes one function for each variable, in the order of their declarations.
void evaluate_initialisers(llvm::Module& module) {
  std::optional<ir::Passes> passes;
  for (llvm::Function& function : module) {
    if (!function.getName().starts_with("__cxx_global_var_init")) continue;
    if (!passes) {
      passes.emplace();
      for (llvm::GlobalVariable& global : module.globals()) {
        if (global.isDeclaration()) continue;
        global.setLinkage(llvm::GlobalValue::InternalLinkage);
      }
    }
    if (evaluate(function, *passes)) continue;
    ir::refuse(function.getEntryBlock().front(),
               "a program-scope variable needs a value that is known when compiling; compute this "
               "one inside the kernel");
  }
}

}  // namespace

void remove_annotations(llvm::Module& module) {
  remove_annotation_calls(module);
  for (llvm::GlobalVariable& global : llvm::make_early_inc_range(module.globals())) {
    if (global.getName().starts_with("llvm.")) global.eraseFromParent();
  }
}

void finish_initialisers(llvm::Module& module) {
  remove_annotations(module);
  evaluate_initialisers(module);
}

}  // namespace crosswarp::front
