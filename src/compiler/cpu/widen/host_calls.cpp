#include "compiler/cpu/widen/host_calls.hpp"

#include <llvm/ADT/SmallVectorExtras.h>

#include "compiler/cpu/thread_function.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

Value* field(llvm::IRBuilderBase& builder, Value* base, std::size_t offset) {
  return builder.CreatePtrAdd(base, builder.getInt64(offset));
}

Value* header_of(Lanes& lanes, const llvm::Function& thread) {
  return lanes.scalar(context(thread, Context::fault));
}

}  // namespace

Value* call_host(llvm::IRBuilderBase& builder, Value* header, std::size_t member,
                 llvm::Type* result, llvm::ArrayRef<Value*> given) {
  llvm::Type* pointer = builder.getPtrTy();
  Values arguments{
      builder.CreateLoad(pointer, field(builder, header, offsetof(ScratchHeader, host)))};
  llvm::append_range(arguments, given);
  const auto types = llvm::map_to_vector(arguments, [](Value* each) { return each->getType(); });
  return builder.CreateCall(llvm::FunctionType::get(result, types, false),
                            builder.CreateLoad(pointer, field(builder, arguments[0], member)),
                            arguments);
}

void widen_send(Lanes& lanes, llvm::CallInst& call) {
  llvm::IRBuilder<>& builder = lanes.builder;
  llvm::Type* word = builder.getInt64Ty();
  llvm::AllocaInst* words = lanes.new_variable(llvm::ArrayType::get(word, call.arg_size() - 1));
  llvm::AllocaInst* is_refused = lanes.new_variable(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), is_refused);
  Values varying;
  Values places;
  for (const auto& [index, value] : llvm::enumerate(llvm::drop_begin(call.args()))) {
    Value* place = builder.CreateConstGEP1_64(word, words, index);
    if (lanes.shape(value).is_uniform()) {
      builder.CreateStore(lanes.scalar(value), place);
    } else {
      varying.push_back(lanes.vector(value));
      places.push_back(place);
    }
  }
  lanes.for_each_lane(varying, [&](llvm::ArrayRef<Value*> lane) {
    for (const auto& [value, place] : llvm::zip(lane, places)) builder.CreateStore(value, place);
    Value* result = call_host(builder, header_of(lanes, *call.getFunction()), offsetof(Host, send),
                              builder.getInt32Ty(), {call.getArgOperand(0), words});
    builder.CreateStore(result, is_refused);  // Once refused, always refused.
    return Values{};
  });
  lanes.define(&call, {.leaders = {builder.CreateLoad(builder.getInt32Ty(), is_refused)}});
}

void widen_check(Lanes& lanes, llvm::CallInst& call) {
  llvm::IRBuilder<>& builder = lanes.builder;
  const llvm::Function& thread = *call.getFunction();
  const auto report = [&] {
    Value* event = lanes.temporary(sizeof(CheckCall));
    const auto set = [&](std::size_t offset, Value* value) {
      builder.CreateAlignedStore(value, field(builder, event, offset), llvm::Align(4));
    };
    set(offsetof(CheckCall, site), call.getArgOperand(0));
    set(offsetof(CheckCall, warp), lanes.scalar(context(thread, Context::warp)));
    set(offsetof(CheckCall, lanes), lanes.mask);
    if (call.arg_size() > 2) set(offsetof(CheckCall, origin), lanes.scalar(call.getArgOperand(2)));
    if (call.arg_size() > 3) set(offsetof(CheckCall, first), lanes.vector(call.getArgOperand(3)));
    if (call.arg_size() > 4) set(offsetof(CheckCall, second), lanes.vector(call.getArgOperand(4)));
    call_host(builder, header_of(lanes, thread), offsetof(Host, check), builder.getVoidTy(),
              {event});
    return Values{};
  };
  Value* condition = call.getArgOperand(1);
  Value* is_quiet = lanes.shape(condition).is_uniform()
                        ? builder.CreateNot(lanes.scalar(condition))
                        : builder.CreateIsNull(builder.CreateAnd(
                              builder.CreateFreeze(lanes.bits(condition)), lanes.mask));
  lanes.choose(is_quiet, [] { return Values{}; }, report, Lanes::nearly_always);
}

Values buffer_near(Lanes& lanes, const llvm::Function& thread, Value* address, bool for_writing) {
  llvm::IRBuilder<>& builder = lanes.builder;
  Value* range = call_host(builder, header_of(lanes, thread), offsetof(Host, buffer_near),
                           llvm::StructType::get(builder.getInt64Ty(), builder.getInt64Ty()),
                           {address, builder.getInt32(for_writing ? 1 : 0)});
  return {builder.CreateExtractValue(range, 0), builder.CreateExtractValue(range, 1)};
}

}  // namespace crosswarp::cpu
