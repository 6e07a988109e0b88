#include "compiler/cpu/widen/memory.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/cpu/thread_function.hpp"
#include "compiler/cpu/widen/arithmetic.hpp"
#include "compiler/cpu/widen/expectation.hpp"
#include "compiler/cpu/widen/patterns.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

class AccessWidener {
 public:
  AccessWidener(Lanes& lanes, const AccessGroup& group)
      : lanes_(lanes),
        builder_(lanes.builder),
        group_(group),
        first_(*group.members.front()),
        is_load_(llvm::isa<llvm::LoadInst>(first_)),
        has_one_root_(lanes.shape(group.address.root).is_uniform()),
        offset_(group.address.offset ? group.address.offset : builder_.getInt32(0)),
        fields_(group.fields),
        pattern_{lanes.analysis.likely_shape(offset_), fields_, ir::accessed_type(first_),
                 element_bytes(first_)} {}

  void widen() {
    if (has_one_root_ && lanes_.shape(offset_).is_uniform()) {
      widen_uniform();
      return;
    }
    llvm::Type* type = lanes_.vector_type(pattern_.element);
    for (llvm::Instruction* member : group_.members) {
      if (is_load_) break;
      stored_.push_back(builder_.CreateBitCast(lanes_.vector(member->getOperand(0)), type));
    }
    for (const auto& [member, loaded] : llvm::zip(group_.members, move())) {
      lanes_.define(member, {.vector = builder_.CreateBitCast(
                                 loaded, lanes_.vector_type(member->getType()))});
    }
  }

 private:
  void widen_uniform() {
    Value* pointer = create_address(
        builder_, {lanes_.scalar(group_.address.root), lanes_.scalar(offset_), fields_.front()});
    if (is_load_) {
      Value* loaded = insert_copy(builder_, first_, {pointer});
      if (lanes_.shape(&first_).is_uniform()) {
        lanes_.define(&first_, {.leaders = {loaded}});
      } else {
        lanes_.define(&first_, {.vector = builder_.CreateVectorSplat(lanes_.width, loaded)});
      }
      return;
    }
    // When lanes write one place, any of them may win.
    Value* value = first_.getOperand(0);
    value = lanes_.shape(value).is_uniform()
                ? lanes_.scalar(value)
                : builder_.CreateExtractElement(lanes_.vector(value), lanes_.first_active_lane());
    insert_copy(builder_, first_, {value, pointer});
  }

  // Returns the loaded vectors, if any.
  Values move() {
    const bool has_pattern =
        has_one_root_ && !first_.isAtomic() &&
        (is_load_ ? is_worth_loading(pattern_, lanes_.unit) : is_worth_storing(pattern_));
    if (!has_pattern) return move_lane_by_lane(lanes_.vector(offset_));
    if (lanes_.shape(offset_).is_varying()) return move_if_as_expected();

    Values leaders;
    for (unsigned lane = 0; lane < lanes_.width; lane += pattern_.shape.segment) {
      leaders.push_back(lanes_.scalar(offset_, lane));
    }
    const Values bases = bases_at(leaders);
    if (lanes_.is_full()) return move_pattern(bases);
    if (is_within_slack()) {
      if (is_load_) return move_pattern(bases);
      if (is_one_row()) return store_by_blending(bases);
    }
    const bool can_mask = is_one_row() && lanes_.unit.has_masked_moves &&
                          (pattern_.element_bytes >= 4 || lanes_.unit.has_mask_registers);
    // Masked stores are slow on some CPUs, even when all lanes are on.
    if (can_mask && is_load_) return move_masked(bases);
    return lanes_.choose(
        builder_.CreateICmpEQ(lanes_.mask, lanes_.full_mask()), [&] { return move_pattern(bases); },
        [&] { return can_mask ? move_masked(bases) : move_lane_by_lane(lanes_.vector(offset_)); });
  }

  Values move_if_as_expected() {
    const Expectation expected = expect_likely_shape(lanes_, offset_);
    return lanes_.choose(
        expected.holds, [&] { return move_pattern(bases_at(expected.leaders)); },
        [&] { return move_lane_by_lane(vector_when_unexpected(lanes_, offset_)); });
  }

  Values bases_at(llvm::ArrayRef<Value*> leaders) {
    Values bases;
    for (Value* leader : leaders) {
      bases.push_back(builder_.CreatePtrAdd(lanes_.scalar(group_.address.root), leader));
    }
    return bases;
  }

  bool is_one_row() const { return fields_.size() == 1 && pattern_.is_contiguous(); }

  // Whether every lane's address is valid, given that some lane's is.
  bool is_within_slack() const {
    const auto offsets = llvm::ArrayRef(pattern_.shape.offsets).take_front(lanes_.width);
    const auto [low, high] = std::minmax_element(offsets.begin(), offsets.end());
    return is_workers_own(group_.address.root) && pattern_.shape.leaders() == 1 &&
           static_cast<std::uint64_t>(*high) - static_cast<std::uint64_t>(*low) <= memory_slack;
  }

  Values move_pattern(llvm::ArrayRef<Value*> bases) {
    if (is_load_) return load_pattern(lanes_, pattern_, bases);
    store_pattern(lanes_, pattern_, bases, stored_);
    return {};
  }

  Values store_by_blending(llvm::ArrayRef<Value*> bases) {
    Value* old = load_pattern(lanes_, pattern_, bases).front();
    // LLVM would otherwise turn this back into a masked store.
    llvm::cast<llvm::LoadInst>(old)->setVolatile(true);
    store_pattern(lanes_, pattern_, bases, {lanes_.blend(lanes_.mask, stored_.front(), old)});
    return {};
  }

  Values move_masked(llvm::ArrayRef<Value*> bases) {
    const unsigned segment = pattern_.shape.segment;
    auto* type = llvm::FixedVectorType::get(pattern_.element, segment);
    Value* active = lanes_.to_conditions(lanes_.mask, pattern_.element);
    Values loaded;
    for (const auto& [index, base] : llvm::enumerate(bases)) {
      const auto part = [&, first = index * segment](Value* vector) {
        return builder_.CreateShuffleVector(vector, llvm::createSequentialMask(first, segment, 0));
      };
      Value* pointer = create_address(builder_, {.root = base, .constant = fields_.front()});
      if (is_load_) {
        loaded.push_back(builder_.CreateMaskedLoad(type, pointer, llvm::Align(1), part(active),
                                                   llvm::Constant::getNullValue(type)));
      } else {
        builder_.CreateMaskedStore(part(stored_.front()), pointer, llvm::Align(1), part(active));
      }
    }
    if (!is_load_) return {};
    return {concatenate(builder_, loaded)};
  }

  Values gather(Value* offsets) {
    llvm::Type* type = lanes_.vector_type(pattern_.element);
    Value* root = create_address(
        builder_, {.root = lanes_.scalar(group_.address.root), .constant = fields_.front()});
    return {builder_.CreateMaskedGather(type, builder_.CreatePtrAdd(root, offsets), llvm::Align(1),
                                        lanes_.to_conditions(lanes_.mask, pattern_.element),
                                        llvm::Constant::getNullValue(type))};
  }

  Values move_lane_by_lane(Value* offsets) {
    if (is_load_ && lanes_.unit.has_fast_gather && has_one_root_ && fields_.size() == 1 &&
        pattern_.element_bytes >= 4 && !first_.isAtomic()) {
      return gather(offsets);
    }
    Values inputs = stored_;
    inputs.push_back(offsets);
    if (!has_one_root_) inputs.push_back(lanes_.vector(group_.address.root));
    return lanes_.for_each_lane(inputs, [&](llvm::ArrayRef<Value*> lane) {
      Value* root = has_one_root_ ? lanes_.scalar(group_.address.root) : lane.back();
      Value* base = builder_.CreatePtrAdd(root, lane[stored_.size()]);
      Values loaded;
      for (const auto& [index, field] : llvm::enumerate(fields_)) {
        Value* pointer = create_address(builder_, {.root = base, .constant = field});
        llvm::Instruction* access = is_load_
                                        ? insert_copy(builder_, first_, {pointer})
                                        : insert_copy(builder_, first_, {lane[index], pointer});
        if (fields_.size() > 1) llvm::setLoadStoreAlignment(access, llvm::Align(1));
        if (is_load_) loaded.push_back(access);
      }
      return loaded;
    });
  }

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  const AccessGroup& group_;
  llvm::Instruction& first_;
  bool is_load_;
  bool has_one_root_;
  Value* offset_;
  llvm::ArrayRef<std::int64_t> fields_;
  Pattern pattern_;
  Values stored_;
};

}  // namespace

void widen_accesses(Lanes& lanes, const AccessGroup& group) { AccessWidener(lanes, group).widen(); }

}  // namespace crosswarp::cpu
