#include "compiler/cpu/barriers.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using Blocks = llvm::SmallSetVector<BasicBlock*, 8>;

constexpr unsigned max_recomputed = 4;

struct Stop {
  BasicBlock* before;
  BasicBlock* resume;
  std::uint32_t state;
};

llvm::Function& returning_state(llvm::Function& warp) {
  auto* type = llvm::FunctionType::get(llvm::Type::getInt32Ty(warp.getContext()),
                                       warp.getFunctionType()->params(), false);
  auto* machine = llvm::Function::Create(type, warp.getLinkage(), "machine", warp.getParent());
  for (llvm::Argument& argument : warp.args()) {
    argument.replaceAllUsesWith(machine->getArg(argument.getArgNo()));
  }
  machine->splice(machine->end(), &warp);
  warp.eraseFromParent();
  return *machine;
}

void return_from(BasicBlock& block, std::uint32_t state) {
  block.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&block);
  builder.CreateRet(builder.getInt32(state));
}

llvm::SmallVector<Stop> split_blocks(llvm::Function& warp) {
  llvm::SmallVector<std::pair<Instruction*, std::uint32_t>> calls;
  for (Instruction& instruction : llvm::instructions(warp)) {
    const ir::Intrinsic kind = ir::intrinsic_called(instruction);
    if (kind == ir::Intrinsic::barrier) calls.emplace_back(&instruction, at_barrier);
    if (kind == ir::Intrinsic::yield) calls.emplace_back(&instruction, at_yield);
  }
  llvm::SmallVector<Stop> stops;
  for (const auto& [call, kind] : calls) {
    BasicBlock* before = call->getParent();
    const auto number = static_cast<std::uint32_t>(stops.size() + 1);
    stops.push_back({before, before->splitBasicBlock(call, "resume"), number << 2 | kind});
    call->eraseFromParent();
  }
  return stops;
}

// A phi uses its operand at the end of the block that it comes from.
Instruction* place_of(const llvm::Use& use) {
  auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
  return phi ? phi->getIncomingBlock(use)->getTerminator() : llvm::cast<Instruction>(use.getUser());
}

// The uses that can be reached from a resume point without passing `value` again.
llvm::SmallVector<llvm::Use*> uses_across_stops(Instruction& value, const Blocks& resumes) {
  Blocks live;
  const auto add_live = [&](BasicBlock* block) {
    if (block != value.getParent()) live.insert(block);
  };
  for (const llvm::Use& use : value.uses()) add_live(place_of(use)->getParent());
  Blocks resumed;
  for (std::size_t next = 0; next < live.size(); ++next) {
    if (resumes.contains(live[next])) resumed.insert(live[next]);
    llvm::for_each(llvm::predecessors(live[next]), add_live);
  }
  for (std::size_t next = 0; next < resumed.size(); ++next) {
    for (BasicBlock* successor : llvm::successors(resumed[next])) {
      if (live.contains(successor)) resumed.insert(successor);
    }
  }
  llvm::SmallVector<llvm::Use*> uses;
  for (llvm::Use& use : value.uses()) {
    if (resumed.contains(place_of(use)->getParent())) uses.push_back(&use);
  }
  return uses;
}

// Whether a few cheap instructions give `value` from arguments and constants alone.
bool is_recomputable(const Value* value, unsigned& budget) {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (!instruction) return true;
  const bool is_cheap = llvm::isa<llvm::CastInst, llvm::GetElementPtrInst, llvm::InsertElementInst,
                                  llvm::ShuffleVectorInst, llvm::BinaryOperator>(instruction) ||
                        instruction->hasMetadata(llvm::LLVMContext::MD_invariant_load);
  if (!is_cheap || instruction->isIntDivRem() || budget == 0) return false;
  --budget;
  return llvm::all_of(instruction->operands(),
                      [&](const Value* operand) { return is_recomputable(operand, budget); });
}

Value* recompute(Value* value, llvm::IRBuilderBase& builder) {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (!instruction) return value;
  Instruction* copy = instruction->clone();
  for (llvm::Use& operand : copy->operands()) operand.set(recompute(operand, builder));
  return builder.Insert(copy);
}

class Frame {
 public:
  explicit Frame(llvm::Function& warp) : memory_(context(warp, Context::frame)) {}

  std::uint64_t size() const { return llvm::alignTo(size_, scratch_alignment); }

  // Saves once, where the value is made, so that a loop's stops do not save it again and again.
  void keep(Instruction& value, llvm::ArrayRef<llvm::Use*> uses, bool recomputes) {
    llvm::IRBuilder<> builder(value.getParent(), *value.getInsertionPointAfterDef());
    const std::uint64_t bytes = value.getDataLayout().getTypeStoreSize(value.getType());
    const llvm::Align align(std::min(llvm::bit_ceil(bytes), scratch_alignment));
    const std::uint64_t offset = llvm::alignTo(size_, align);
    const auto slot = [&] { return builder.CreatePtrAdd(memory_, builder.getInt64(offset)); };
    if (!recomputes) {
      builder.CreateAlignedStore(&value, slot(), align);
      size_ = offset + bytes;
    }
    // A phi may list one block twice, and must then get one value.
    llvm::DenseMap<Instruction*, Value*> restored;
    for (llvm::Use* use : uses) {
      builder.SetInsertPoint(place_of(*use));
      Value*& again = restored[place_of(*use)];
      if (!again) {
        again = recomputes ? recompute(&value, builder)
                           : builder.CreateAlignedLoad(value.getType(), slot(), align);
      }
      use->set(again);
    }
  }

 private:
  Value* memory_;
  std::uint64_t size_ = 0;
};

std::uint64_t keep_live_values(llvm::Function& warp, llvm::ArrayRef<Stop> stops) {
  Blocks resumes;
  for (const Stop& stop : stops) resumes.insert(stop.resume);
  llvm::SmallVector<Instruction*> recomputed;
  llvm::SmallVector<Instruction*> saved;
  for (Instruction& value : llvm::instructions(warp)) {
    // The allocas are temporaries of single operations.
    if (llvm::isa<llvm::AllocaInst>(value)) continue;
    unsigned budget = max_recomputed;
    (is_recomputable(&value, budget) ? recomputed : saved).push_back(&value);
  }
  Frame frame(warp);
  for (const auto* values : {&recomputed, &saved}) {
    for (Instruction* value : *values) {
      const auto uses = uses_across_stops(*value, resumes);
      if (!uses.empty()) frame.keep(*value, uses, values == &recomputed);
    }
  }
  return frame.size();
}

}  // namespace

StateMachine split_at_barriers(llvm::Function& widened) {
  llvm::Function& warp = returning_state(widened);
  for (BasicBlock& block : warp) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) return_from(block, 0);
  }
  BasicBlock& entry = warp.getEntryBlock();
  BasicBlock* start = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca(), "start");
  const auto stops = split_blocks(warp);
  if (stops.empty()) return {.warp = &warp};

  const std::uint64_t frame_bytes = keep_live_values(warp, stops);
  entry.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&entry);
  llvm::SwitchInst* dispatch = builder.CreateSwitch(context(warp, Context::state), start);
  for (const Stop& stop : stops) {
    return_from(*stop.before, stop.state);
    dispatch->addCase(builder.getInt32(stop.state), stop.resume);
  }
  return {.warp = &warp, .start_state = at_yield, .frame_bytes = frame_bytes};
}

}  // namespace crosswarp::cpu
