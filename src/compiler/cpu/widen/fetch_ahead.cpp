#include "compiler/cpu/widen/fetch_ahead.hpp"

#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr std::int64_t line_bytes = 64;
// What is nearer than this would be wanted before it has come.
constexpr std::int64_t least_distance = 4096;
// More places in one array are the neighbours of a stencil, which are in the cache already.
constexpr std::size_t max_streams = 4;
constexpr unsigned max_depth = 16;

bool is_zero(const Value* step) {
  const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(step);
  return number && number->isZero();
}

// What a value grows by from one turn of `loop` to the next, or with no loop from group to group.
// It is only a guess, and null if there is none.
class Steps {
 public:
  Steps(Lanes& lanes, const llvm::Function& thread, const llvm::Loop* loop, unsigned axis)
      : lanes_(lanes),
        builder_(lanes.builder),
        loop_(loop),
        group_(context(thread, Context::group_x, axes_in(lanes.order)[axis])) {}

  Value* of(Value* value, unsigned depth = max_depth) {
    auto* instruction = llvm::dyn_cast<Instruction>(value);
    if (!instruction || (loop_ && !loop_->contains(instruction))) {
      return builder_.getInt64(!loop_ && value == group_ ? 1 : 0);
    }
    if (depth == 0) return nullptr;
    if (const auto known = steps_.find(value); known != steps_.end()) return known->second;
    Value* step = compute(*instruction, depth - 1);
    return steps_[value] = step;
  }

 private:
  Value* uniform(Value* value) {
    if (!lanes_.shape(value).is_uniform()) return nullptr;
    return builder_.CreateSExtOrTrunc(lanes_.scalar(value), builder_.getInt64Ty());
  }

  Value* of_phi(llvm::PHINode& phi, unsigned depth) {
    using namespace llvm::PatternMatch;
    const llvm::Loop* own = lanes_.analysis.control().region(phi.getParent()).loop;
    if (!own) return nullptr;
    if (own != loop_) return of(phi.getIncomingValueForBlock(own->getLoopPreheader()), depth);
    Value* step = nullptr;
    const bool counts = match(phi.getIncomingValueForBlock(own->getLoopLatch()),
                              m_c_Add(m_Specific(&phi), m_Value(step)));
    return counts && own->isLoopInvariant(step) ? uniform(step) : nullptr;
  }

  Value* compute(Instruction& instruction, unsigned depth) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return of_phi(*phi, depth);
    if (instruction.isCast() || is_far_test(instruction))
      return of(instruction.getOperand(0), depth);
    Values steps;
    for (Value* operand : instruction.operands()) steps.push_back(of(operand, depth));
    if (llvm::is_contained(steps, nullptr)) return nullptr;
    if (llvm::all_of(steps, is_zero)) return builder_.getInt64(0);
    const unsigned opcode = instruction.getOpcode();
    if (opcode == Instruction::Add || opcode == Instruction::Sub) {
      return builder_.CreateNAryOp(opcode, steps);
    }
    if (opcode != Instruction::Mul && opcode != Instruction::Shl) return nullptr;
    const unsigned moving = opcode == Instruction::Mul && is_zero(steps[0]) ? 1 : 0;
    Value* factor = uniform(instruction.getOperand(1 - moving));
    if (!factor || !is_zero(steps[1 - moving])) return nullptr;
    return builder_.CreateNAryOp(opcode, {steps[moving], factor});
  }

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  const llvm::Loop* loop_;
  const Value* group_;
  llvm::DenseMap<Value*, Value*> steps_;
};

std::size_t count_streams(const AccessGroup& group) {
  llvm::SmallPtrSet<const Value*, 8> offsets;
  for (Instruction& instruction : *group.place()->getParent()) {
    if (!ir::address_operand(instruction)) continue;
    const Address address = address_of(instruction);
    if (address.root == group.address.root) offsets.insert(address.offset);
    if (offsets.size() > max_streams) break;
  }
  return offsets.size();
}

Value* distance_ahead(Lanes& lanes, const AccessGroup& group, bool is_tile) {
  const Instruction& access = *group.place();
  const llvm::Loop* loop = lanes.analysis.control().loops().getLoopFor(access.getParent());
  const auto step_in = [&](const llvm::Loop* each, unsigned axis = 0) {
    return Steps(lanes, *access.getFunction(), each, axis).of(group.address.offset);
  };
  Value* step = step_in(loop);
  // As in the short loop that copies a tile, inside the one that goes from tile to tile.
  if (!step && loop && loop->getParentLoop()) step = step_in(loop->getParentLoop());
  if (!loop && is_zero(step)) step = step_in(nullptr, 1);
  if (!step || is_zero(step)) return nullptr;
  llvm::IRBuilder<>& builder = lanes.builder;
  Value* least = builder.getInt64(least_distance);
  // What follows a tile's row that closely is another row.
  return is_tile ? step : builder.CreateSelect(builder.CreateICmpULT(step, least), least, step);
}

}  // namespace

void fetch_ahead(Lanes& lanes, const AccessGroup& group, const Pattern& pattern,
                 llvm::ArrayRef<Value*> bases) {
  const std::int64_t used =
      pattern.element_bytes * pattern.shape.segment * std::ssize(group.fields);
  if (!lanes.is_full() || is_workers_own(group.address.root) || pattern.span(0).bytes > 2 * used ||
      pattern.span(0).bytes < line_bytes / 2 || count_streams(group) > max_streams) {
    return;
  }
  Value* distance = distance_ahead(lanes, group, bases.size() > 1);
  if (!distance) return;
  llvm::IRBuilder<>& builder = lanes.builder;
  for (const auto& [segment, base] : llvm::enumerate(bases)) {
    const Span span = pattern.span(segment);
    Value* start = builder.CreateAddrSpaceCast(base, builder.getPtrTy());
    for (std::int64_t line = 0; line < span.bytes; line += line_bytes) {
      Value* address = create_address(builder, {start, distance, span.start + line});
      // To be read, kept in every cache, and data.
      builder.CreateIntrinsic(
          llvm::Intrinsic::prefetch, {address->getType()},
          {address, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
    }
  }
}

}  // namespace crosswarp::cpu
