#include "compiler/cpu/widen/turns.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/thread_function.hpp"
#include "compiler/cpu/widen/host_calls.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

constexpr const char* end_name = "cw.end_if";
constexpr const char* counter_name = "cw.turns_left";

Value* turns_in(llvm::IRBuilderBase& builder, Value* header) {
  return builder.CreatePtrAdd(header, builder.getInt64(offsetof(ScratchHeader, turns_left)));
}

Value* copy_count(llvm::IRBuilderBase& builder, Value* from, Value* to) {
  Value* count = builder.CreateLoad(builder.getInt32Ty(), from);
  builder.CreateStore(count, to);
  return count;
}

// It keeps every register, so that a loop spills nothing for the sake of this rare call.
llvm::Function& tick_routine(const llvm::Function& thread, llvm::Module& module) {
  constexpr const char* name = "cw.tick";
  if (llvm::Function* made = module.getFunction(name)) return *made;
  llvm::IRBuilder<> builder(module.getContext());
  auto* routine = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getInt32Ty()},
                              false),
      llvm::GlobalValue::InternalLinkage, name, module);
  routine->addFnAttrs(llvm::AttrBuilder(module.getContext(), thread.getAttributes().getFnAttrs()));
  routine->setCallingConv(llvm::CallingConv::PreserveAll);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "entry", routine));
  call_host(builder, routine->getArg(0), offsetof(Host, tick), builder.getVoidTy(),
            {routine->getArg(1)});
  builder.CreateRetVoid();
  return *routine;
}

}  // namespace

void count_turn(Lanes& lanes, const llvm::Function& thread, std::uint32_t loop) {
  llvm::IRBuilder<>& builder = lanes.builder;
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  Value* counter = module.getOrInsertGlobal(counter_name, builder.getInt32Ty());
  Value* left =
      builder.CreateSub(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
  builder.CreateStore(left, counter);
  lanes.choose(
      builder.CreateIsNotNull(left), [] { return Values{}; },
      [&] {
        Value* header = lanes.scalar(context(thread, Context::fault));
        builder.CreateCall(&tick_routine(thread, module), {header, builder.getInt32(loop)})
            ->setCallingConv(llvm::CallingConv::PreserveAll);
        Value* granted = copy_count(builder, turns_in(builder, header), counter);
        builder.CreateCall(
            module.getOrInsertFunction(end_name, builder.getVoidTy(), builder.getInt1Ty()),
            {builder.CreateICmpEQ(granted, builder.getInt32(1))});
        return Values{};
      },
      Lanes::nearly_always);
}

bool counts_turns(const llvm::Instruction& instruction) {
  using namespace llvm::PatternMatch;
  const Value* counter = instruction.getModule()->getNamedGlobal(counter_name);
  if (!counter) return false;
  const auto has_turns =
      m_SpecificICmp(llvm::CmpInst::ICMP_NE, m_Sub(m_Load(m_Specific(counter)), m_One()), m_Zero());
  return match(&instruction, m_Store(m_Value(), m_Specific(counter))) ||
         match(&instruction, m_Br(has_turns, m_BasicBlock(), m_BasicBlock()));
}

void add_early_ends(llvm::Function& warp) {
  llvm::Function* marker = warp.getParent()->getFunction(end_name);
  while (marker && !marker->use_empty()) {
    auto* call = llvm::cast<llvm::CallInst>(marker->user_back());
    llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(call->getArgOperand(0), call, true);
    llvm::Type* state = warp.getReturnType();
    llvm::ReplaceInstWithInst(
        end,
        llvm::ReturnInst::Create(
            warp.getContext(), state->isVoidTy() ? nullptr : llvm::Constant::getNullValue(state)));
    call->eraseFromParent();
  }
}

void keep_turns_in_a_register(llvm::Function& entry, Value* header) {
  llvm::GlobalVariable* counter = entry.getParent()->getNamedGlobal(counter_name);
  if (!counter) return;
  llvm::IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  Value* variable = builder.CreateAlloca(counter->getValueType());
  for (llvm::Use& use : llvm::make_early_inc_range(counter->uses())) use.set(variable);
  counter->eraseFromParent();
  copy_count(builder, turns_in(builder, header), variable);
  for (llvm::BasicBlock& block : entry) {
    if (!llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
    builder.SetInsertPoint(block.getTerminator());
    copy_count(builder, variable, turns_in(builder, header));
  }
}

}  // namespace crosswarp::cpu
