#include "compiler/ptx/guards.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/access_sites.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ptx/loops.hpp"

namespace crosswarp::ptx {
namespace {

using llvm::Instruction;
using llvm::Value;

// Stands for a word of the parameter block, by its offset, until the entry is built.
constexpr const char* word_name = "cw.guard_word";

// With these promises LLVM would take an index to be in range, and drop its test.
void allow_any_index(llvm::Function& kernel) {
  for (Instruction& instruction : llvm::instructions(kernel)) {
    if (llvm::isa<llvm::GetElementPtrInst>(instruction)) instruction.dropPoisonGeneratingFlags();
  }
}

class Guards {
 public:
  explicit Guards(llvm::Function& kernel) : kernel_(kernel), builder_(kernel.getContext()) {
    const auto add = [&](Value& object) {
      if (ir::uses_of(object).escapes) escaped_.push_back(&object);
    };
    llvm::for_each(kernel.args(), add);
    llvm::for_each(kernel.getParent()->globals(), add);
    for (Instruction& each : kernel.getEntryBlock()) {
      if (llvm::isa<llvm::AllocaInst>(each)) add(each);
    }
  }

  std::vector<CheckSite> sites;

  void guard(Instruction& access) {
    Value* pointer = *ir::address_operand(access);
    Value* object = ir::object_of(pointer);
    CheckSite site = ir::site_of_access(access);
    builder_.SetInsertPoint(&access);
    Value* offset = object ? ir::offset_in(builder_, object, pointer) : address_of(pointer);
    if (object && ir::is_surely_valid(*object, *offset, site)) return;

    const Extent extent = object ? extent_of(*object) : Extent{number(0), number(0)};
    Value* is_inside = object ? contains(extent, offset, site) : any_contains(access, offset, site);
    Value* low_bits = builder_.CreateAdd(offset, extent.before);
    Value* is_aligned = builder_.CreateIsNull(builder_.CreateAnd(low_bits, site.alignment - 1));

    Instruction* valid = nullptr;
    Instruction* stray = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(builder_.CreateAnd(is_inside, is_aligned), &access, &valid,
                                        &stray);
    if (!access.use_empty()) {
      llvm::PHINode* result = llvm::PHINode::Create(access.getType(), 2, "", access.getIterator());
      access.replaceAllUsesWith(result);
      result->addIncoming(&access, valid->getParent());
      result->addIncoming(dropped_result(access, *stray), stray->getParent());
    }
    access.moveBefore(valid->getIterator());
    builder_.SetInsertPoint(stray);
    record(is_inside, offset, extent);
    sites.push_back(std::move(site));
  }

 private:
  struct Extent {
    Value* before;
    Value* total;
  };

  Value* number(std::uint64_t value) { return builder_.getInt64(value); }

  Value* address_of(Value* pointer) {
    return builder_.CreatePtrToInt(builder_.CreateAddrSpaceCast(pointer, builder_.getPtrTy()),
                                   builder_.getInt64Ty());
  }

  Value* word(std::uint64_t offset) {
    llvm::Type* type = builder_.getInt64Ty();
    return builder_.CreateCall(kernel_.getParent()->getOrInsertFunction(word_name, type, type),
                               number(guard_words_offset + offset));
  }

  Value* table(std::uint64_t offset) {
    return builder_.CreateIntToPtr(word(offset), builder_.getPtrTy(ir::device_space));
  }

  // A dropped compare-exchange succeeds, or the loop around it would never end.
  static Value* dropped_result(Instruction& access, Instruction& place) {
    Value* zero = llvm::Constant::getNullValue(access.getType());
    if (!llvm::isa<llvm::AtomicCmpXchgInst>(access)) return zero;
    llvm::IRBuilder<> builder(&place);
    Value* seen = builder.CreateInsertValue(zero, access.getOperand(1), 0);
    return builder.CreateInsertValue(seen, builder.getTrue(), 1);
  }

  Extent extent_of(Value& object) {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(&object);
    if (!argument) return {number(0), number(ir::facts_of_array(object).bytes)};
    const std::uint64_t place = sizeof(GuardWords) + argument->getArgNo() * sizeof(GuardedExtent);
    return {word(place + offsetof(GuardedExtent, before)),
            word(place + offsetof(GuardedExtent, total))};
  }

  Value* contains(const Extent& extent, Value* offset, const CheckSite& site) {
    return ir::is_within(builder_, builder_.CreateAdd(offset, extent.before), site.bytes,
                         extent.total);
  }

  Value* any_contains(Instruction& access, Value* address, const CheckSite& site) {
    Value* pointer = *ir::address_operand(access);
    llvm::SmallVector<const Value*, 2> sources;
    llvm::getUnderlyingObjects(pointer, sources, nullptr, 0);
    llvm::SmallSetVector<Value*, 4> objects;
    for (const Value* source : sources) {
      if (llvm::isa<llvm::Argument, llvm::GlobalVariable, llvm::AllocaInst>(source)) {
        objects.insert(const_cast<Value*>(source));
      } else {
        objects.insert_range(escaped_);
      }
    }
    Value* in_any = ir::is_from_device_memory(pointer) ? is_in_a_buffer(access, address, site)
                                                       : builder_.getFalse();
    for (Value* object : objects) {
      const auto* array = llvm::dyn_cast<llvm::GlobalVariable>(object);
      if (site.writes && array && array->isConstant()) continue;
      Value* offset = builder_.CreateSub(address, address_of(object));
      in_any = builder_.CreateOr(contains(extent_of(*object), offset, site), in_any);
    }
    return in_any;
  }

  Value* is_in_a_buffer(Instruction& access, Value* address, const CheckSite& site) {
    Value* found =
        llvm::IRBuilder<>(&kernel_.getEntryBlock().front()).CreateAlloca(builder_.getInt1Ty());
    builder_.CreateStore(builder_.getFalse(), found);
    Value* buffers = table(offsetof(GuardWords, buffers));
    Value* count = word(site.writes ? offsetof(GuardWords, writable) : offsetof(GuardWords, count));
    Value* index = open_loop(builder_, number(0), count, number(1));
    Value* buffer =
        builder_.CreatePtrAdd(buffers, builder_.CreateMul(index, number(sizeof(GuardedBuffer))));
    const auto field = [&](std::uint64_t offset) {
      return builder_.CreateLoad(builder_.getInt64Ty(),
                                 builder_.CreatePtrAdd(buffer, number(offset)));
    };
    Value* position = builder_.CreateSub(address, field(offsetof(GuardedBuffer, start)));
    Value* is_inside =
        ir::is_within(builder_, position, site.bytes, field(offsetof(GuardedBuffer, bytes)));
    Value* before = builder_.CreateLoad(builder_.getInt1Ty(), found);
    builder_.CreateStore(builder_.CreateOr(before, is_inside), found);
    builder_.SetInsertPoint(&access);
    return builder_.CreateLoad(builder_.getInt1Ty(), found);
  }

  void record(Value* is_inside, Value* offset, const Extent& extent) {
    const std::uint64_t first = sites.size() * strays_for_each_site * sizeof(Stray);
    Value* place = builder_.CreateSelect(is_inside, number(first + sizeof(Stray)), number(first));
    Value* stray = builder_.CreatePtrAdd(table(offsetof(GuardWords, strays)), place);
    const auto field = [&](std::uint64_t at) { return builder_.CreatePtrAdd(stray, number(at)); };
    Value* earlier =
        builder_.CreateAtomicRMW(llvm::AtomicRMWInst::Add, field(offsetof(Stray, count)), number(1),
                                 {}, llvm::AtomicOrdering::Monotonic);
    builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder_.CreateIsNull(earlier),
                                                            builder_.GetInsertPoint(), false));
    builder_.CreateStore(offset, field(offsetof(Stray, offset)));
    builder_.CreateStore(extent.before, field(offsetof(Stray, extent.before)));
    builder_.CreateStore(extent.total, field(offsetof(Stray, extent.total)));
    for (unsigned axis = 0; axis < 3; ++axis) {
      const auto store = [&](ir::Intrinsic position, std::uint64_t at) {
        Value* value = builder_.CreateCall(&ir::declare(*kernel_.getParent(), position),
                                           builder_.getInt32(axis));
        builder_.CreateStore(value, field(at + axis * sizeof(std::uint32_t)));
      };
      store(ir::Intrinsic::global_id, offsetof(Stray, thread));
      store(ir::Intrinsic::total_threads, offsetof(Stray, total_threads));
    }
  }

  llvm::Function& kernel_;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<Value*> escaped_;
};

}  // namespace

std::vector<CheckSite> insert_guards(llvm::Function& kernel, ir::Passes& passes) {
  // A vector that is partly in range gives that part, as on the CPU.
  passes.run(kernel, "scalarizer<load-store>");
  allow_any_index(kernel);
  llvm::SmallVector<Instruction*> accesses;
  for (Instruction& instruction : llvm::instructions(kernel)) {
    if (ir::address_operand(instruction)) accesses.push_back(&instruction);
  }
  Guards guards(kernel);
  for (Instruction* access : accesses) guards.guard(*access);
  passes.run(kernel, "mem2reg");
  return std::move(guards.sites);
}

void bind_guard_words(llvm::Function& kernel, const BlockReader& reader) {
  llvm::Function* word = kernel.getParent()->getFunction(word_name);
  if (!word) return;
  for (llvm::User* user : llvm::make_early_inc_range(word->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    const auto offset = llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue();
    call->replaceAllUsesWith(reader.read(call->getType(), offset));
    call->eraseFromParent();
  }
  word->eraseFromParent();
}

}  // namespace crosswarp::ptx
