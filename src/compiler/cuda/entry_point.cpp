#include "compiler/cuda/entry_point.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/front/entry_point.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cuda {
namespace {

using llvm::Value;

bool is_only_read(const Value& pointer) {
  return llvm::all_of(pointer.users(), [&](const llvm::User* user) {
    if (const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(user)) {
      return copy->getRawDest() != &pointer;
    }
    return llvm::isa<llvm::LoadInst>(user) ||
           (llvm::isa<llvm::GetElementPtrInst>(user) && is_only_read(*user));
  });
}

Value* byte_at(llvm::IRBuilder<>& builder, Value* base, std::uint64_t offset) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
}

llvm::AllocaInst* allocate(llvm::IRBuilder<>& builder, std::uint64_t bytes, llvm::Align alignment) {
  llvm::AllocaInst* memory = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), bytes));
  memory->setAlignment(alignment);
  return memory;
}

// The value of one parameter of the user's function, from the entry's arguments that stand for it.
Value* assemble(llvm::IRBuilder<>& builder, llvm::Argument& target, const Input& input,
                llvm::ArrayRef<Parameter> parameters, llvm::ArrayRef<Value*> sources) {
  if (!input.is_aggregate) {
    if (parameters[0].kind == ParameterKind::array) return sources[0];
    if (target.getType()->isIntegerTy(1)) {
      return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), sources[0]));
    }
    return builder.CreateAlignedLoad(target.getType(), sources[0],
                                     llvm::Align(parameters[0].alignment));
  }
  llvm::Type* type = target.getParamByValType();
  target.removeAttr(llvm::Attribute::ByVal);
  // Threads that do not change it need no copies of their own.
  if (sources.size() == 1 && parameters[0].kind == ParameterKind::value &&
      parameters[0].element_bytes == input.bytes && (input.is_const || is_only_read(target))) {
    return sources[0];
  }
  const llvm::Align alignment(input.alignment);
  llvm::AllocaInst* copy = allocate(builder, input.bytes, alignment);
  if (type) copy->setAllocatedType(type);
  for (const auto& [parameter, source, offset] : llvm::zip(parameters, sources, input.offsets)) {
    Value* member = byte_at(builder, copy, offset);
    const llvm::Align known = llvm::commonAlignment(alignment, offset);
    if (parameter.kind == ParameterKind::array) {
      builder.CreateAlignedStore(source, member, known);
    } else {
      builder.CreateMemCpy(member, known, source, llvm::Align(parameter.alignment),
                           parameter.element_bytes);
    }
  }
  return copy;
}

// Gives the launch a buffer on the stack, in place of the one that Clang's code asks for.
Value* take_over_buffer(llvm::CallInst& launch) {
  auto* request = llvm::dyn_cast<llvm::CallInst>(launch.getArgOperand(1));
  if (!request || request->arg_size() != 2) return launch.getArgOperand(1);
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(request->getArgOperand(1));
  if (!bytes) return request;
  llvm::IRBuilder<> builder(&launch.getFunction()->getEntryBlock().front());
  Value* buffer = allocate(builder, bytes->getZExtValue(), llvm::Align(64));
  request->replaceAllUsesWith(buffer);
  request->eraseFromParent();
  return buffer;
}

}  // namespace

llvm::Function& add_entry_point(llvm::Function& kernel, const KernelInterface& interface) {
  llvm::ArrayRef<Parameter> parameters = interface.signature.parameters;
  llvm::IRBuilder<> builder(kernel.getContext());
  const std::vector<llvm::Type*> types(parameters.size(), builder.getPtrTy(ir::device_space));
  llvm::Function& entry = front::start_entry_point(kernel, types, builder);
  std::vector<Value*> sources;
  for (const auto& [argument, parameter] : llvm::zip(entry.args(), parameters)) {
    front::describe_argument(argument, parameter, parameter.kind == ParameterKind::value);
    sources.push_back(builder.CreateAddrSpaceCast(&argument, builder.getPtrTy()));
  }
  std::vector<Value*> values;
  std::size_t next = 0;
  for (const auto& [input, target] : llvm::zip(interface.inputs, kernel.args())) {
    const std::size_t count = input.offsets.size();
    values.push_back(assemble(builder, target, input, parameters.slice(next, count),
                              llvm::ArrayRef(sources).slice(next, count)));
    next += count;
  }
  builder.CreateCall(&kernel, values);
  builder.CreateRetVoid();
  return entry;
}

void lower_launch(llvm::CallInst& launch, const KernelInterface& child) {
  Value* buffer = take_over_buffer(launch);
  llvm::IRBuilder<> builder(&launch);
  std::vector<Value*> arguments = {launch.getArgOperand(0)};
  for (Value* size : {launch.getArgOperand(2), launch.getArgOperand(3)}) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      arguments.push_back(
          builder.CreateLoad(builder.getInt32Ty(), byte_at(builder, size, 4 * axis)));
    }
  }
  arguments.push_back(launch.getArgOperand(4));
  arguments.push_back(builder.CreatePtrToInt(launch.getArgOperand(5), builder.getInt64Ty()));
  std::vector<llvm::Type*> types;
  types.reserve(arguments.size());
  for (const Value* argument : arguments) types.push_back(argument->getType());

  auto parameter = child.signature.parameters.begin();
  std::uint64_t start = 0;
  for (const Input& input : child.inputs) {
    start = llvm::alignTo(start, input.alignment);
    for (const std::uint64_t offset : input.offsets) {
      Value* place = byte_at(builder, buffer, start + offset);
      const bool is_array = parameter++->kind == ParameterKind::array;
      arguments.push_back(is_array ? builder.CreateLoad(builder.getPtrTy(), place) : place);
    }
    start += input.bytes;
  }
  builder.CreateCall(launch.getModule()->getOrInsertFunction(
                         "__cw_launch", llvm::FunctionType::get(builder.getVoidTy(), types, true)),
                     arguments);
  launch.replaceAllUsesWith(builder.getInt32(0));
  launch.eraseFromParent();
}

}  // namespace crosswarp::cuda
