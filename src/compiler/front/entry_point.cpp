#include "compiler/front/entry_point.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir/finish.hpp"

namespace crosswarp::front {

llvm::Function& start_entry_point(llvm::Function& kernel, llvm::ArrayRef<llvm::Type*> types,
                                  llvm::IRBuilder<>& builder) {
  llvm::Function* entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), types, false),
      llvm::GlobalValue::ExternalLinkage, ir::kernel_function_name, kernel.getParent());
  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", entry));
  // Lines survive inlining only into a function that has debug information itself.
  if (llvm::DISubprogram* original = kernel.getSubprogram()) {
    llvm::DISubprogram* copy = llvm::MDNode::replaceWithDistinct(original->clone());
    entry->setSubprogram(copy);
    builder.SetCurrentDebugLocation(
        llvm::DILocation::get(builder.getContext(), copy->getLine(), 1, copy));
  }
  return *entry;
}

void describe_argument(llvm::Argument& argument, const Parameter& parameter, bool is_constant) {
  llvm::AttrBuilder promises(argument.getContext());
  if (is_constant) {
    promises.addAttribute(llvm::Attribute::NoAlias).addAttribute(llvm::Attribute::ReadOnly);
  }
  if (parameter.kind == ParameterKind::value) {
    promises.addDereferenceableAttr(parameter.element_bytes).addAlignmentAttr(parameter.alignment);
  }
  argument.addAttrs(promises);
}

std::vector<llvm::GlobalObject*> used_by(llvm::Function& root) {
  llvm::SetVector<llvm::Constant*> found;
  const auto add_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands()) {
      auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (constant && !llvm::isa<llvm::ConstantData>(constant)) found.insert(constant);
    }
  };
  const auto add_code = [&](llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) add_operands(instruction);
  };
  add_code(root);
  std::vector<llvm::GlobalObject*> objects;
  for (std::size_t next = 0; next < found.size(); ++next) {
    llvm::Constant* constant = found[next];
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(constant)) objects.push_back(object);
    if (auto* function = llvm::dyn_cast<llvm::Function>(constant)) add_code(*function);
    add_operands(*constant);
  }
  return objects;
}

}  // namespace crosswarp::front
