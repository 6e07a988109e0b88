#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/cpu/analysis/ranges.hpp"
#include "compiler/cpu/analysis/shape_analysis.hpp"
#include "compiler/cpu/prepare/positions.hpp"
#include "compiler/cpu/target.hpp"

namespace crosswarp::cpu {

using Values = llvm::SmallVector<llvm::Value*, 4>;

llvm::Value* concatenate(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> vectors);

/// A thread's value for a whole warp.
struct Wide {
  Values leaders{};               ///< Unless it is varying: one scalar for each segment.
  llvm::Value* vector = nullptr;  ///< If it is varying.
  llvm::Value* bits = nullptr;    ///< For a condition, where a mask is cheaper than the vector.
};

// Writes a warp's code. It maps the thread's values to the warp's, and knows the active lanes.
//
// A mask is an i32 with a bit for each lane: testing it is one scalar comparison, and it takes no
// vector register. Code runs only while its mask has a lane, so uniform work needs no guard.
class Lanes {
 public:
  Lanes(const ShapeAnalysis& analysis, const Ranges& ranges, const VectorUnit& unit,
        llvm::Function& warp);

  const ShapeAnalysis& analysis;
  const Ranges& ranges;
  const VectorUnit& unit;
  const unsigned width;
  llvm::IRBuilder<> builder;
  llvm::Value* mask;
  LaneOrder order = LaneOrder::rows;
  bool may_be_full = true;  ///< Whether code for a full mask is worth having here.

  Shape shape(const llvm::Value* value) const { return analysis.shape(value); }
  llvm::FixedVectorType* vector_type(llvm::Type* element) const;
  llvm::Constant* full_mask();
  bool is_full() { return mask == full_mask(); }

  void define(const llvm::Value* value, Wide wide) { values_[value] = std::move(wide); }
  const Wide& definition(const llvm::Value* value) const { return values_.at(value); }

  /// A value that is not varying, in one lane.
  llvm::Value* scalar(llvm::Value* value, unsigned lane = 0);
  /// A value that is not varying, in each segment's first lane.
  Values leaders(llvm::Value* value);
  llvm::Value* vector(llvm::Value* value);
  /// A condition as a mask. Inactive lanes' bits are arbitrary.
  llvm::Value* bits(llvm::Value* condition);
  bool has_cheap_bits(llvm::Value* condition) const;

  /// The vector that has `shape` and these leaders.
  llvm::Value* spread(llvm::ArrayRef<llvm::Value*> leaders, const Shape& shape);
  llvm::Value* to_bits(llvm::Value* conditions);
  /// A mask as a vector of i1, in the form that is cheapest for choosing among `element`s.
  llvm::Value* to_conditions(llvm::Value* bits, llvm::Type* element);
  /// `chosen` in the lanes of `bits`, and `other` in the rest.
  llvm::Value* blend(llvm::Value* bits, llvm::Value* chosen, llvm::Value* other);
  llvm::Value* first_active_lane();

  llvm::BasicBlock* new_block(const char* name);
  llvm::AllocaInst* new_variable(llvm::Type* type);

  /// Odds that a condition holds.
  static constexpr unsigned usually = 16;
  static constexpr unsigned nearly_always = 4096;

  /// Runs `usual` if `condition` holds, else `rare`, and merges their results.
  Values choose(llvm::Value* condition, llvm::function_ref<Values()> usual,
                llvm::function_ref<Values()> rare, unsigned odds = usually);

  using LaneBody = llvm::function_ref<Values(llvm::ArrayRef<llvm::Value*>)>;

  /// The last resort: a loop over the active lanes, in order. `body` gets one lane of each of the
  /// vectors `inputs`; its results come back as vectors. For a whole warp, `body` has `copies`.
  Values for_each_lane(llvm::ArrayRef<llvm::Value*> inputs, LaneBody body, unsigned copies = 2);
  /// For a body of a few instructions and no branch.
  static constexpr unsigned many_copies = 8;
  /// A mask of the active lanes that is never a constant, for a loop that should be small.
  llvm::Value* opaque_mask() { return builder.CreateFreeze(mask); }
  /// Within such a body.
  llvm::Value* current_lane() const { return current_lane_; }

  /// Copies a vector to memory that is valid until the next use of the same `slot`.
  llvm::Value* spill(llvm::Value* vector, unsigned slot);

  /// All of a vector's elements, by way of memory: a load is quicker than an extraction.
  Values elements(llvm::Value* vector);

  /// Memory of this size that is valid until the next call.
  llvm::Value* temporary(std::size_t bytes);

  /// Vectors that were transposed from rows of records. A copy can store those rows as they are.
  struct Transposed {
    Values columns;
    llvm::SmallVector<Values> tiles;
    std::int64_t block_bytes = 0;
  };
  llvm::DenseMap<const llvm::Value*, Transposed> transposed;  ///< By the first column.

 private:
  llvm::Value* slot_memory(unsigned slot, llvm::Type* element);

  llvm::Function& warp_;
  llvm::Value* current_lane_ = nullptr;
  llvm::DenseMap<const llvm::Value*, Wide> values_;
  llvm::DenseMap<std::pair<unsigned, llvm::Type*>, llvm::AllocaInst*> slots_;
};

}  // namespace crosswarp::cpu
