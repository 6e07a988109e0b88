#include "compiler/cpu/widen/long_strides.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/analysis/stages.hpp"
#include "compiler/cpu/analysis/walk.hpp"
#include "compiler/cpu/prepare/yields.hpp"
#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;

constexpr const char* mark_name = "cw.long_stride";
constexpr std::int64_t page_bytes = 4096;
constexpr std::size_t least_work = 100;  // Instructions.

bool is_group_stride(Instruction& access, const llvm::Loop& loop, const ShapeAnalysis& analysis) {
  if (!llvm::isa<llvm::LoadInst>(access)) return false;
  const Address address = address_of(access);
  const std::optional<Walk> walk = walk_of(address.offset, loop);
  if (!walk || walk->step < page_bytes || is_workers_own(address.root)) return false;
  const Shape shape = analysis.shape(address.offset);
  return shape.leaders() == 1 && !shape.is_uniform() &&
         walk->step > shape.from_leader(1) * shape.width;
}

}  // namespace

bool takes_long_strides(const llvm::Loop& loop, const ShapeAnalysis& analysis) {
  std::size_t work = 0;
  bool strides = false;
  for (llvm::BasicBlock* block : loop.blocks()) {
    if (!loop.isInnermost() || llvm::any_of(*block, is_stop)) return false;
    work += block->size();
    strides |= llvm::any_of(
        *block, [&](Instruction& each) { return is_group_stride(each, loop, analysis); });
  }
  return strides && work >= least_work;
}

void mark_long_stride(Instruction& latch) {
  latch.setMetadata(mark_name, llvm::MDNode::get(latch.getContext(), {}));
}

void keep_warps_abreast(llvm::Function& warp) {
  llvm::SmallVector<Instruction*> latches;
  const Instruction* stop = nullptr;
  bool yields = false;
  for (Instruction& each : llvm::instructions(warp)) {
    if (each.hasMetadata(mark_name)) latches.push_back(&each);
    if (yields || !is_stop(each)) continue;
    stop = &each;
    yields = ir::intrinsic_called(each) == ir::Intrinsic::yield;
  }
  if (!stop || latches.empty()) return;
  // A yield is right anywhere, but would make a kernel that has none a state machine.
  const ValueSet warps_own = yields ? ValueSet() : find_warps_own(warp);
  for (Instruction* latch : latches) {
    if (!warps_own.contains(latch)) stop->clone()->insertBefore(latch->getIterator());
  }
}

}  // namespace crosswarp::cpu
