#include "compiler/metal/entry_point.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/front/entry_point.hpp"
#include "compiler/metal/positions.hpp"

namespace crosswarp::metal {
namespace {

llvm::Value* emit_component(llvm::IRBuilder<>& builder, const PositionVariable& position,
                            unsigned axis) {
  return builder.CreateZExtOrTrunc(emit_position(builder, position.attribute, axis),
                                   builder.getIntNTy(position.component_bits));
}

llvm::Value* emit_in_memory(llvm::IRBuilder<>& builder, const PositionVariable& position) {
  llvm::Type* component = builder.getIntNTy(position.component_bits);
  llvm::AllocaInst* memory = builder.CreateAlloca(llvm::ArrayType::get(component, 4));
  memory->setAlignment(llvm::Align(4 * position.component_bits / 8));
  for (unsigned axis = 0; axis < position.components; ++axis) {
    builder.CreateStore(emit_component(builder, position, axis),
                        builder.CreateConstGEP1_32(component, memory, axis));
  }
  return memory;
}

}  // namespace

llvm::Function& add_entry_point(llvm::Function& kernel, const KernelInterface& interface) {
  std::vector<llvm::Type*> types;
  for (const auto& [input, argument] : llvm::zip(interface.inputs, kernel.args())) {
    if (input.from == Input::From::caller) types.push_back(argument.getType());
  }
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Function& entry = front::start_entry_point(kernel, types, builder);

  std::vector<llvm::Value*> values;
  unsigned next = 0;
  for (const auto& [input, argument] : llvm::zip(interface.inputs, kernel.args())) {
    if (input.from == Input::From::position) {
      values.push_back(argument.getType()->isPointerTy()
                           ? emit_in_memory(builder, input.position)
                           : emit_component(builder, input.position, 0));
    } else if (input.from == Input::From::nowhere) {
      for (const auto promise : {llvm::Attribute::NonNull, llvm::Attribute::Dereferenceable}) {
        argument.removeAttr(promise);
      }
      values.push_back(llvm::Constant::getNullValue(argument.getType()));
    } else {
      front::describe_argument(*entry.getArg(next), interface.signature.parameters[next],
                               input.is_constant);
      values.push_back(entry.getArg(next++));
    }
  }
  builder.CreateCall(&kernel, values);
  builder.CreateRetVoid();
  return entry;
}

void localise_position(llvm::GlobalVariable& variable, const PositionVariable& position) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  llvm::DenseMap<llvm::Function*, llvm::Value*> copies;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user) continue;
    llvm::Value*& copy = copies[user->getFunction()];
    if (!copy) {
      llvm::IRBuilder<> builder(&user->getFunction()->getEntryBlock().front());
      copy = emit_in_memory(builder, position);
    }
    use.set(copy);
  }
}

}  // namespace crosswarp::metal
