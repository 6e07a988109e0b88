#include "compiler/cpu/widen/guard_routines.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;
using Builder = llvm::IRBuilder<>;

void call_routine(llvm::IRBuilderBase& caller, const char* name, llvm::ArrayRef<Value*> arguments,
                  void (*define)(Builder&, llvm::Function&)) {
  llvm::Module& module = *caller.GetInsertBlock()->getModule();
  llvm::Function* routine = module.getFunction(name);
  if (!routine) {
    const auto types = llvm::map_to_vector(arguments, [](Value* each) { return each->getType(); });
    routine = llvm::Function::Create(llvm::FunctionType::get(caller.getVoidTy(), types, false),
                                     llvm::GlobalValue::InternalLinkage, name, module);
    routine->setCallingConv(llvm::CallingConv::PreserveAll);
    routine->setDoesNotThrow();
    Builder builder(llvm::BasicBlock::Create(module.getContext(), "entry", routine));
    define(builder, *routine);
    builder.CreateRetVoid();
  }
  caller.CreateCall(routine, arguments)->setCallingConv(llvm::CallingConv::PreserveAll);
}

// Runs `body` at `first`, `first + step`, ... while a whole step fits before `end`. Returns the
// rest's start.
Value* for_steps(Builder& builder, Value* first, Value* end, unsigned step,
                 llvm::function_ref<void(Value*, llvm::Type*)> body) {
  llvm::BasicBlock* before = builder.GetInsertBlock();
  const auto block = [&] {
    return llvm::BasicBlock::Create(builder.getContext(), "", before->getParent());
  };
  llvm::BasicBlock* test = block();
  llvm::BasicBlock* inside = block();
  llvm::BasicBlock* after = block();
  builder.CreateBr(test);
  builder.SetInsertPoint(test);
  llvm::PHINode* at = builder.CreatePHI(first->getType(), 2);
  Value* next = builder.CreateAdd(at, builder.getInt64(step));
  at->addIncoming(first, before);
  at->addIncoming(next, inside);
  builder.CreateCondBr(builder.CreateICmpULE(next, end), inside, after);
  builder.SetInsertPoint(inside);
  body(at, builder.getIntNTy(8 * step));
  builder.CreateBr(test);
  builder.SetInsertPoint(after);
  return at;
}

// It uses no vector register and calls nothing, so it has little to preserve.
void define_copy(Builder& builder, llvm::Function& routine) {
  Value* to = routine.getArg(0);
  Value* from = routine.getArg(1);
  Value* bytes = routine.getArg(2);
  Value* position = routine.getArg(3);
  Value* zero = builder.getInt64(0);
  const auto write = [&](Value* at, Value* value) {
    builder.CreateAlignedStore(value, builder.CreatePtrAdd(to, at), llvm::Align(1));
  };
  const auto copy = [&](Value* at, llvm::Type* type) {
    write(at, builder.CreateAlignedLoad(type, builder.CreatePtrAdd(from, at), llvm::Align(1)));
  };
  const auto clamped_distance_to = [&](Value* place) {
    Value* distance = builder.CreateBinaryIntrinsic(llvm::Intrinsic::ssub_sat, place, position);
    distance = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, distance, zero);
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, distance, bytes);
  };
  for_steps(builder, zero, routine.getArg(5), 8, [&](Value* at, llvm::Type*) { write(at, zero); });
  Value* first = clamped_distance_to(zero);
  Value* end = clamped_distance_to(routine.getArg(4));
  for_steps(builder, for_steps(builder, first, end, 8, copy), end, 1, copy);
}

void define_record(Builder& builder, llvm::Function& routine) {
  Value* fault = routine.getArg(0);
  Value* count = builder.CreateLoad(builder.getInt64Ty(), fault);
  builder.CreateStore(builder.CreateAdd(count, builder.getInt64(1)), fault);
  std::uint64_t offset = offsetof(Fault, offset);
  for (llvm::Argument& field : llvm::drop_begin(routine.args())) {
    Value* place = builder.CreatePtrAdd(fault, builder.getInt64(offset));
    Value* kept = builder.CreateLoad(field.getType(), place);
    builder.CreateStore(builder.CreateSelect(builder.CreateIsNull(count), &field, kept), place);
    offset += field.getType()->getIntegerBitWidth() / 8;
  }
}

}  // namespace

void copy_within(llvm::IRBuilderBase& builder, const PartialCopy& copy) {
  call_routine(builder, "copy_within",
               {copy.to, copy.from, builder.getInt64(copy.bytes), copy.position, copy.array_bytes,
                builder.getInt64(copy.clears ? llvm::alignTo(copy.bytes, 8) : 0)},
               define_copy);
}

void record_fault(llvm::IRBuilderBase& builder, Value* fault, llvm::ArrayRef<Value*> fields) {
  llvm::SmallVector<Value*, 8> arguments{fault};
  llvm::append_range(arguments, fields);
  call_routine(builder, "record_fault", arguments, define_record);
}

}  // namespace crosswarp::cpu
