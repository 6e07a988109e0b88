#include "compiler/ir/services/services.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/refusal.hpp"
#include "compiler/ir/services/launches.hpp"
#include "compiler/ir/services/prints.hpp"
#include "compiler/ir/services/sender.hpp"

namespace crosswarp::ir {
namespace {

struct Description {
  llvm::StringLiteral name;
  Service kind;
  llvm::StringLiteral type;  ///< The result and parameters: void, pointer, i32, i64 (l), and more.
};

constexpr std::array<Description, 7> descriptions{{
    {"__cw_print", Service::print, "ip."},
    {"__cw_launch", Service::launch, "vpiiiiiill."},
    {"__cw_launch_threads", Service::launch_threads, "vpiiiiiill."},
    {"__cw_fail", Service::fail, "vp"},
    {"__cw_last_error", Service::last_error, "ii"},
    {"__cw_new_stream", Service::new_stream, "l"},
    {"__cw_residency", Service::residency, "ipi"},
}};

std::string letters_of(const llvm::FunctionType& type) {
  std::string letters;
  for (const llvm::Type* part : type.subtypes()) {
    letters += part->isVoidTy()        ? 'v'
               : part->isPointerTy()   ? 'p'
               : part->isIntegerTy(32) ? 'i'
               : part->isIntegerTy(64) ? 'l'
                                       : '?';
  }
  return type.isVarArg() ? letters + '.' : letters;
}

void lower_failure(llvm::CallInst& call, Sender& sender) {
  llvm::StringRef text;
  if (!llvm::getConstantStringInfo(call.getArgOperand(0), text)) text = "failed an assertion";
  sender.builder.SetInsertPoint(&call);
  sender.send({.kind = MessageKind::failure, .location = location_of(call), .text = text.str()},
              {sender.thread()});
  llvm::BasicBlock* block = call.getParent();
  llvm::changeToUnreachable(call.getNextNode());
  block->getTerminator()->eraseFromParent();
  llvm::IRBuilder<>(block).CreateRetVoid();
  call.eraseFromParent();
}

}  // namespace

Service service_called(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration()) return Service::none;
  for (const Description& each : descriptions) {
    if (each.name == callee->getName() && each.type == letters_of(*callee->getFunctionType())) {
      return each.kind;
    }
  }
  return Service::none;
}

bool needs_residency(const llvm::Module& module) {
  return llvm::any_of(descriptions, [&](const Description& each) {
    const llvm::Function* function = module.getFunction(each.name);
    return function && !function->use_empty() &&
           llvm::is_contained({Service::launch, Service::launch_threads, Service::residency},
                              each.kind);
  });
}

std::vector<MessageSite> lower_services(llvm::Function& kernel, std::span<const Relative> family,
                                        std::size_t self) {
  llvm::SmallVector<llvm::CallInst*> prints;
  llvm::SmallVector<llvm::CallInst*> about_launches;
  llvm::SmallVector<llvm::WeakVH> failures;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const Service kind = service_called(instruction);
    if (kind == Service::fail) {
      failures.emplace_back(&instruction);
    } else if (kind != Service::none) {
      (kind == Service::print ? prints : about_launches)
          .push_back(llvm::cast<llvm::CallInst>(&instruction));
    }
  }
  Sender sender(kernel);
  if (!about_launches.empty()) lower_launches(about_launches, sender, family, self);
  for (llvm::CallInst* call : prints) lower_print(*call, sender);
  for (llvm::Value* call : failures) {
    if (call) lower_failure(*llvm::cast<llvm::CallInst>(call), sender);
  }
  return std::move(sender.sites);
}

}  // namespace crosswarp::ir
