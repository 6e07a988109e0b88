#include "compiler/ir/inline_calls.hpp"

#include <fmt/core.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/ir/convergence.hpp"
#include "compiler/ir/define_arithmetic.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/ir/services/services.hpp"
#include "compiler/ir/simplify.hpp"

namespace crosswarp::ir {
namespace {

constexpr unsigned max_instructions = 200'000;
// A call through a pointer becomes direct only after inlining, and may uncover another.
constexpr unsigned max_pointer_depth = 16;

std::string source_name(const llvm::Function& function) {
  return llvm::demangle(function.getName());
}

llvm::SmallVector<llvm::CallInst*> calls_to_inline(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration()) {
      calls.push_back(call);
    }
  }
  return calls;
}

[[noreturn]] void refuse_recursion(const llvm::CallInst& call) {
  refuse(call, fmt::format("recursion is not supported: '{}' calls itself; write it as a loop",
                           source_name(*call.getCalledFunction())));
}

// A procedure that ends by calling itself is a loop, provided that it has some other way to end.
void loop_tail_recursion(llvm::Function& function, Passes& passes) {
  const auto calls_itself = [&](const llvm::CallInst* call) {
    return call->getCalledFunction() == &function;
  };
  if (!function.getReturnType()->isVoidTy() ||
      llvm::none_of(calls_to_inline(function), calls_itself)) {
    return;
  }
  passes.run(function, "sroa<modify-cfg>,simplifycfg");
  const bool always_recurses =
      llvm::any_of(calls_to_inline(function), [&](const llvm::CallInst* call) {
        return calls_itself(call) && call->getParent()->isEntryBlock();
      });
  if (!always_recurses) passes.run(function, "tailcallelim");
}

const llvm::Value* written_pointer(const llvm::Instruction& instruction) {
  if (const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return copy->getRawDest();
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  return store ? store->getPointerOperand() : nullptr;
}

class Inliner {
 public:
  explicit Inliner(Passes& passes) : passes_(passes) {}

  void flatten(llvm::Function& function) {
    sizes_[&function] = in_progress;
    define_arithmetic(function);
    llvm::EliminateUnreachableBlocks(function);
    loop_tail_recursion(function, passes_);
    auto calls = calls_to_inline(function);
    for (const llvm::CallInst* call : calls) flattened_size(*call);
    hold_code_in_place(function);
    for (unsigned depth = 0; depth == 0 || !calls.empty(); ++depth) {
      if (depth == max_pointer_depth) refuse_recursion(*calls.front());
      std::uint64_t size = function.getInstructionCount();
      for (llvm::CallInst* call : calls) {
        size += flattened_size(*call);
        if (size > max_instructions) {
          refuse(*call, fmt::format("the kernel has more than {} instructions once its calls are "
                                    "inlined; use loops, or split it",
                                    max_instructions));
        }
      }
      // Last first: inlining splits the block, at a cost that grows with what follows the call.
      for (llvm::CallInst* call : llvm::reverse(calls)) inline_call(*call);
      tidy(function, passes_);
      calls = calls_to_inline(function);
    }
    sizes_[&function] = function.getInstructionCount();
  }

 private:
  static constexpr unsigned in_progress = ~0U;
  static constexpr unsigned cooperates = 1, waits = 2, writes = 4;

  // What an instruction does, itself or in a function that it calls.
  unsigned effects_of(const llvm::Instruction& instruction) const {
    const Intrinsic kind = intrinsic_called(instruction);
    if (kind == Intrinsic::barrier) return waits;
    if (kind == Intrinsic::warp_barrier) return waits | cooperates;
    if (is_warp_operation(kind)) return cooperates;
    if (instruction.isAtomic()) return cooperates | writes;
    if (is_sending(service_called(instruction))) return writes;
    if (const llvm::Value* pointer = written_pointer(instruction)) {
      return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer)) ? 0 : writes;
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call ? effects_.lookup(call->getCalledFunction()) : 0;
  }

  void hold_code_in_place(llvm::Function& function) {
    unsigned all = 0;
    for (const llvm::Instruction& each : llvm::instructions(function)) all |= effects_of(each);
    effects_[&function] = all;
    const auto has = [this](unsigned effect) {
      return [this, effect](const llvm::Instruction& each) {
        return (effects_of(each) & effect) != 0;
      };
    };
    if (all & waits) keep_before_barriers(function, has(waits), has(writes));
    if (all & cooperates) keep_in_their_loops(function, has(cooperates));
  }

  unsigned flattened_size(const llvm::CallInst& call) {
    llvm::Function* callee = call.getCalledFunction();
    if (!sizes_.contains(callee)) flatten(*callee);
    if (sizes_[callee] == in_progress) refuse_recursion(call);
    return sizes_[callee];
  }

  static void inline_call(llvm::CallInst& call) {
    llvm::InlineFunctionInfo info;
    const llvm::InlineResult result = llvm::InlineFunction(call, info);
    if (!result.isSuccess()) {
      refuse(call, fmt::format("cannot call '{}' from a kernel: {}",
                               source_name(*call.getCalledFunction()), result.getFailureReason()));
    }
  }

  Passes& passes_;
  llvm::DenseMap<llvm::Function*, unsigned> sizes_;
  llvm::DenseMap<const llvm::Function*, unsigned> effects_;
};

void check_remaining_call(const llvm::CallBase& call) {
  if (call.isInlineAsm()) refuse(call, "inline assembly is not supported");
  const llvm::Function* callee = call.getCalledFunction();
  if (!callee) {
    refuse(call,
           "calls through function pointers and virtual calls are not supported; use a template "
           "or a switch");
  }
  if (callee->isIntrinsic() || service_called(call) != Service::none) return;
  if (intrinsic_called(call) == Intrinsic::none) {
    refuse(call, fmt::format("'{}' is declared but has no definition; add its body to the source",
                             source_name(*callee)));
  }
  if (!is_well_formed(llvm::cast<llvm::CallInst>(call))) {
    refuse(call, fmt::format("'{}' is internal, and this is not a valid call of it",
                             source_name(*callee)));
  }
}

}  // namespace

void inline_calls(llvm::Function& kernel, Passes& passes) {
  Inliner(passes).flatten(kernel);
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      check_remaining_call(*call);
    }
  }
}

}  // namespace crosswarp::ir
