#include "compiler/cpu/widen/host_calls.hpp"

#include "compiler/cpu/thread_function.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

Value* call_host(Lanes& lanes, const llvm::Function& thread, std::size_t member, llvm::Type* result,
                 Value* first, Value* second) {
  llvm::IRBuilder<>& builder = lanes.builder;
  llvm::Type* pointer = builder.getPtrTy();
  const auto read = [&](Value* base, std::size_t offset) {
    return builder.CreateLoad(pointer, builder.CreatePtrAdd(base, builder.getInt64(offset)));
  };
  Value* host = read(lanes.scalar(context(thread, Context::fault)), offsetof(ScratchHeader, host));
  return builder.CreateCall(
      llvm::FunctionType::get(result, {pointer, first->getType(), second->getType()}, false),
      read(host, member), {host, first, second});
}

}  // namespace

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
    Value* result = call_host(lanes, *call.getFunction(), offsetof(Host, send),
                              builder.getInt32Ty(), call.getArgOperand(0), words);
    builder.CreateStore(result, is_refused);  // Once refused, always refused.
    return Values{};
  });
  lanes.define(&call, {.leaders = {builder.CreateLoad(builder.getInt32Ty(), is_refused)}});
}

Values buffer_near(Lanes& lanes, const llvm::Function& thread, Value* address, bool for_writing) {
  llvm::IRBuilder<>& builder = lanes.builder;
  Value* range = call_host(lanes, thread, offsetof(Host, buffer_near),
                           llvm::StructType::get(builder.getInt64Ty(), builder.getInt64Ty()),
                           address, builder.getInt32(for_writing ? 1 : 0));
  return {builder.CreateExtractValue(range, 0), builder.CreateExtractValue(range, 1)};
}

}  // namespace crosswarp::cpu
