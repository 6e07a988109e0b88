#include "compiler/cpu/widen/streaming.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr const char* mark_name = "cw.streamed";
constexpr std::int64_t line_bytes = 64;

// Streamed stores keep no order with the others, and so could come after a release.
bool talks_to_others(const Instruction& instruction) {
  return instruction.isAtomic() || instruction.isVolatile() ||
         ir::intrinsic_called(instruction) == ir::Intrinsic::send;
}

// Stores in several branches would be masked, and mixing those with streamed ones is slow.
bool is_only_stored_to_once(llvm::Argument& buffer) {
  if (ir::is_group_memory(buffer)) return false;
  const ir::ObjectUses uses = ir::uses_of(buffer);
  return !uses.escapes && !uses.accesses.empty() &&
         llvm::all_of(uses.accesses, [&](const Instruction* access) {
           return llvm::isa<llvm::StoreInst>(access) &&
                  access->getParent() == uses.accesses.front()->getParent();
         });
}

bool is_streamed(const Value* root) {
  const auto* buffer = llvm::dyn_cast<llvm::Argument>(root);
  return buffer && buffer->getParent()->getAttributes().hasParamAttr(buffer->getArgNo(), mark_name);
}

}  // namespace

bool choose_streamed_outputs(llvm::Function& thread, unsigned width) {
  if (width == 1 || llvm::any_of(llvm::instructions(thread), talks_to_others)) return false;
  // Gathers need all of the buffers that streamed lines would wait in.
  const ShapeAnalysis analysis(thread, width);
  if (llvm::any_of(llvm::instructions(thread),
                   [&](Instruction& each) { return is_gather(each, analysis); }))
    return false;
  bool has_any = false;
  for (llvm::Argument& buffer : llvm::drop_end(thread.args(), context_size)) {
    if (!is_only_stored_to_once(buffer)) continue;
    buffer.addAttr(llvm::Attribute::get(thread.getContext(), mark_name));
    has_any = true;
  }
  return has_any;
}

Value* can_stream(Lanes& lanes, const AccessGroup& group, const Pattern& pattern,
                  llvm::ArrayRef<Value*> bases) {
  llvm::IRBuilder<>& builder = lanes.builder;
  if (!lanes.is_full() || !is_streamed(group.address.root)) return builder.getFalse();
  // A part of a line takes up to three times as long to stream as to store.
  if (pattern.span(0).bytes % line_bytes != 0 || !is_dense(pattern)) return builder.getFalse();
  Value* all = builder.getInt64(0);
  for (const auto& [segment, base] : llvm::enumerate(bases)) {
    Value* start = create_address(builder, {.root = base, .constant = pattern.span(segment).start});
    all = builder.CreateOr(builder.CreatePtrToInt(start, all->getType()), all);
  }
  return builder.CreateIsNull(builder.CreateAnd(all, line_bytes - 1));
}

void stream_pattern(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases,
                    llvm::ArrayRef<Value*> vectors) {
  llvm::IRBuilder<>& builder = lanes.builder;
  store_pattern(lanes, pattern, bases, vectors);
  llvm::MDNode* mark =
      llvm::MDNode::get(builder.getContext(), llvm::ConstantAsMetadata::get(builder.getInt32(1)));
  // The block is this store's own.
  for (Instruction& each : *builder.GetInsertBlock()) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&each);
    if (!store) continue;
    store->setMetadata(llvm::LLVMContext::MD_nontemporal, mark);
    store->setAlignment(llvm::commonAlignment(llvm::Align(line_bytes), ir::accessed_bytes(*store)));
  }
}

}  // namespace crosswarp::cpu
