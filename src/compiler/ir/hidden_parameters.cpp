#include "compiler/ir/hidden_parameters.hpp"

#include <fmt/core.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"
#include "core/residency.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::ir {
namespace {

constexpr std::uint32_t shared_alignment = 16;

llvm::Function& with_parameters(llvm::Function& kernel, llvm::ArrayRef<unsigned> spaces) {
  llvm::SmallVector<llvm::Type*> types(kernel.getFunctionType()->params());
  for (const unsigned space : spaces) {
    types.push_back(llvm::PointerType::get(kernel.getContext(), space));
  }
  llvm::Function& longer =
      *llvm::Function::Create(llvm::FunctionType::get(kernel.getReturnType(), types, false),
                              kernel.getLinkage(), "", kernel.getParent());
  longer.takeName(&kernel);
  longer.setAttributes(kernel.getAttributes());
  longer.setSubprogram(kernel.getSubprogram());
  longer.splice(longer.end(), &kernel);
  for (llvm::Argument& argument : kernel.args()) {
    argument.replaceAllUsesWith(longer.getArg(argument.getArgNo()));
  }
  kernel.eraseFromParent();
  return longer;
}

// The global may be in another address space. Uses of it then go through the generic one.
void replace(llvm::GlobalVariable& global, llvm::Argument& parameter) {
  llvm::convertUsersOfConstantsToInstructions({&global});
  llvm::BasicBlock& entry = parameter.getParent()->getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* generic = builder.CreateAddrSpaceCast(&parameter, builder.getPtrTy());
  llvm::Value* own = global.getType() == parameter.getType()
                         ? &parameter
                         : builder.CreateAddrSpaceCast(generic, global.getType());
  for (llvm::Use& use : llvm::make_early_inc_range(global.uses())) {
    if (!llvm::isa<llvm::Instruction>(use.getUser())) {
      refuse(*parameter.getParent(),
             fmt::format("a constant holds the address of '{}', which is not supported; take the "
                         "address inside the kernel",
                         llvm::demangle(global.getName())));
    }
    use.set(own);
  }
}

Parameter dynamic_shared(const llvm::GlobalVariable& array, const Signature& signature) {
  std::string name = llvm::demangle(array.getName());
  name.erase(0, name.rfind(':') + 1);
  while (llvm::any_of(signature.parameters,
                      [&](const Parameter& other) { return other.name == name; })) {
    name += '_';
  }
  return {.name = name,
          .type = "extern __shared__",
          .kind = ParameterKind::group_memory,
          .dtype = std::nullopt,
          .alignment = shared_alignment,
          .written = true};
}

void write_bytes(const llvm::Constant& value, const llvm::DataLayout& layout, std::uint64_t at,
                 std::string& bytes, llvm::function_ref<void()> refuse_address) {
  const auto put = [&](const char* data, std::size_t size) {
    bytes.resize(at);
    bytes.append(data, size);
  };
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
    put(data->getRawDataValues().data(), data->getRawDataValues().size());
  } else if (llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(value)) {
    const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value);
    const llvm::APInt bits = real ? real->getValue().bitcastToAPInt() : value.getUniqueInteger();
    put(reinterpret_cast<const char*>(bits.getRawData()), llvm::divideCeil(bits.getBitWidth(), 8));
  } else if (llvm::isa<llvm::ConstantAggregate>(value)) {
    auto* record = llvm::dyn_cast<llvm::StructType>(value.getType());
    for (const auto& [index, part] : llvm::enumerate(value.operands())) {
      const std::uint64_t offset =
          record ? layout.getStructLayout(record)->getElementOffset(index)
                 : layout.getTypeAllocSize(part->getType()) * std::uint64_t{index};
      write_bytes(*llvm::cast<llvm::Constant>(part), layout, at + offset, bytes, refuse_address);
    }
  } else {
    refuse_address();
  }
}

}  // namespace

std::string initial_bytes_of(const llvm::GlobalVariable& global, const std::string& location) {
  std::string bytes;
  if (!global.hasInitializer()) return bytes;
  write_bytes(*global.getInitializer(), global.getDataLayout(), 0, bytes, [&] {
    throw CompileError(
        fmt::format("{}: error: the variable '{}' starts as an address, which is not supported; "
                    "use an index, or make it const",
                    location, llvm::demangle(global.getName())));
  });
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  return bytes;
}

llvm::Function& add_hidden_parameters(llvm::Function& kernel, const Family& family,
                                      Signature& signature) {
  llvm::Module& module = *kernel.getParent();
  auto dynamic = arrays_in(module, group_space);
  llvm::erase_if(dynamic,
                 [](const llvm::GlobalVariable* array) { return !array->isDeclaration(); });
  llvm::SmallVector<unsigned> spaces(dynamic.empty() ? 0 : 1, group_space);
  spaces.append(family.variables.size() + (family.needs_residency ? 1 : 0), device_space);
  if (spaces.empty()) return kernel;

  llvm::Function& longer = with_parameters(kernel, spaces);
  const auto add = [&](Parameter parameter, std::uint64_t bytes) -> llvm::Argument& {
    llvm::Argument& argument = *longer.getArg(signature.parameters.size());
    llvm::AttrBuilder promises(module.getContext());
    argument.addAttrs(promises.addAlignmentAttr(parameter.alignment).addDereferenceableAttr(bytes));
    signature.parameters.push_back(std::move(parameter));
    return argument;
  };
  if (!dynamic.empty()) {
    llvm::Argument& memory = add(dynamic_shared(*dynamic.front(), signature), 0);
    for (llvm::GlobalVariable* array : dynamic) replace(*array, memory);
  }
  for (const auto& [variable, symbol] : llvm::zip(family.variables, family.variable_symbols)) {
    llvm::Argument& memory = add(variable.parameter, variable.bytes);
    if (llvm::GlobalVariable* global = module.getNamedGlobal(symbol)) replace(*global, memory);
  }
  if (family.needs_residency) {
    llvm::Argument& table = add({.name = "residency",
                                 .type = "const unsigned*",
                                 .dtype = Dtype::uint32,
                                 .element_bytes = sizeof(std::uint32_t),
                                 .alignment = alignof(Residency)},
                                family.kernels.size() * sizeof(Residency));
    table.addAttr(llvm::Attribute::NoAlias);
    table.addAttr(llvm::Attribute::ReadOnly);
  }
  signature.variables = family.variables;
  signature.asks_occupancy = family.needs_residency;
  return longer;
}

}  // namespace crosswarp::ir
