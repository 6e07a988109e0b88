#include "compiler/cpu/widen/memory.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/cpu/slow_spots.hpp"
#include "compiler/cpu/widen/arithmetic.hpp"
#include "compiler/cpu/widen/butterfly.hpp"
#include "compiler/cpu/widen/expectation.hpp"
#include "compiler/cpu/widen/fetch_ahead.hpp"
#include "compiler/cpu/widen/patterns.hpp"
#include "compiler/cpu/widen/records.hpp"
#include "compiler/cpu/widen/streaming.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

// More would be too much code for what it saves over a loop.
constexpr std::size_t max_sparse_fields = 4;

// They are moved as integers.
bool holds_halves(const llvm::Instruction& access) {
  if (llvm::isa<llvm::StoreInst>(access)) {
    const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(access.getOperand(0));
    return cast && cast->getSrcTy()->isHalfTy();
  }
  return llvm::any_of(access.users(), [](const llvm::User* user) {
    return llvm::isa<llvm::BitCastInst>(user) && user->getType()->isHalfTy();
  });
}

class AccessWidener {
 public:
  AccessWidener(Lanes& lanes, Guards& guards, const AccessGroup& group)
      : lanes_(lanes),
        builder_(lanes.builder),
        guards_(guards),
        group_(group),
        first_(*group.members.front()),
        is_load_(llvm::isa<llvm::LoadInst>(first_)),
        root_(lanes.shape(group.address.root).is_uniform() ? lanes.scalar(group.address.root)
                                                           : nullptr),
        offset_(group.address.offset ? group.address.offset : builder_.getInt32(0)),
        pattern_{lanes.analysis.likely_shape(offset_), group.fields, ir::accessed_type(first_),
                 element_bytes(first_), holds_halves(first_)} {}

  void widen() {
    if (root_ && lanes_.shape(offset_).is_uniform()) {
      widen_uniform();
      return;
    }
    llvm::Type* type = lanes_.vector_type(pattern_.element);
    for (llvm::Instruction* member : group_.members) {
      if (is_load_) break;
      stored_.push_back(builder_.CreateBitCast(lanes_.vector(member->getOperand(0)), type));
    }
    for (const auto& [member, loaded] : llvm::zip(group_.members, move())) {
      type = lanes_.vector_type(member->getType());
      lanes_.define(member, {.vector = builder_.CreateBitCast(loaded, type)});
    }
  }

 private:
  void widen_uniform() {
    const Address at{root_, lanes_.scalar(offset_), group_.fields.front()};
    if (is_load_) {
      Value* loaded = load_uniform(at);
      lanes_.define(&first_,
                    lanes_.shape(&first_).is_uniform()
                        ? Wide{.leaders = {loaded}}
                        : Wide{.vector = builder_.CreateVectorSplat(lanes_.width, loaded)});
      return;
    }
    // When lanes write one place, any of them may win.
    Value* lane = lanes_.first_active_lane();
    Value* value = first_.getOperand(0);
    value = lanes_.shape(value).is_uniform()
                ? lanes_.scalar(value)
                : builder_.CreateExtractElement(lanes_.vector(value), lane);
    insert_copy(builder_, first_, {value, guards_.writable(first_, at, lane)});
  }

  Value* load_uniform(const Address& at) {
    const auto load_at = [&](Value* pointer) { return insert_copy(builder_, first_, {pointer}); };
    if (group_.window) {
      Value* base = guards_.window_bases(group_).front();
      return load_at(create_address(builder_, {.root = base, .constant = at.constant}));
    }
    llvm::Instruction* store = store_that_updates(first_);
    return store ? load_at(guards_.updatable(first_, *store, at))
                 : guards_.read(first_, at, load_at);
  }

  Values load_from(llvm::ArrayRef<Value*> bases) {
    fetch_ahead(lanes_, group_, pattern_, bases);
    return load_pattern(lanes_, pattern_, bases);
  }

  // One move for each lane, but at constant distances, and so with one guard.
  bool is_sparse() const {
    return lanes_.is_full() && !lanes_.shape(offset_).is_varying() && is_regular(pattern_) &&
           group_.fields.size() <= max_sparse_fields;
  }

  bool has_pattern() const {
    if (!root_ || first_.isAtomic()) return false;
    if (is_load_) return is_worth_loading(pattern_, lanes_.unit) || is_sparse();
    return (is_worth_storing(pattern_) || is_sparse()) &&
           (lanes_.may_be_full || lanes_.is_full() || can_blend() || can_mask());
  }

  bool can_be_copied() const {
    std::int64_t bytes = 0;
    for (unsigned segment = 0; segment < pattern_.shape.leaders(); ++segment) {
      bytes += pattern_.span(segment).bytes;
    }
    return bytes <= Guards::max_span;
  }

  // Returns the loaded vectors, if any.
  Values move() {
    if (is_sparse() &&
        !(is_load_ ? is_worth_loading(pattern_, lanes_.unit) : is_worth_storing(pattern_))) {
      note_lane_by_lane(first_);
    }
    if (group_.window) {
      const Values bases = guards_.window_bases(group_);
      if (has_pattern()) return load_from(bases);
    }
    if (is_butterfly()) return move_butterfly();
    if (!has_pattern()) return gather_or_scatter();
    const Expectation expected = expect_likely_shape(lanes_, offset_);
    const auto otherwise = [&] {
      return move_lane_by_lane(vector_when_unexpected(lanes_, offset_));
    };
    if (is_load_ && can_be_copied()) {
      return lanes_.choose(expected.holds, [&] { return load(expected.leaders); }, otherwise);
    }
    Value* is_plain = expected.holds;
    for (const auto& [segment, leader] : llvm::enumerate(expected.leaders)) {
      const Span span = pattern_.span(segment);
      is_plain =
          both(is_plain, guards_.contains_span(first_, {root_, leader, span.start}, span.bytes));
    }
    if (!is_load_ && !can_blend() && !can_mask()) is_plain = both(is_plain, is_full());
    return lanes_.choose(
        is_plain,
        [&] {
          Values bases;
          for (Value* leader : expected.leaders)
            bases.push_back(builder_.CreatePtrAdd(root_, leader));
          return is_load_ ? load_pattern(lanes_, pattern_, bases) : store(bases);
        },
        otherwise);
  }

  bool is_butterfly() const {
    return root_ && !first_.isAtomic() && group_.fields.size() == 1 &&
           pattern_.element_bytes >= 4 && !pattern_.element->isPointerTy() &&
           is_butterfly_offset(lanes_.analysis, offset_, pattern_.element_bytes);
  }

  Values move_butterfly() {
    const auto [offset, flipped] = butterfly_of(lanes_, offset_);
    const Address at{root_, offset, group_.fields.front()};
    Value* is_plain = guards_.contains_span(first_, at, pattern_.element_bytes * lanes_.width);
    if (!is_load_ && !is_workers_own(group_.address.root)) is_plain = both(is_plain, is_full());
    return lanes_.choose(
        is_plain,
        [&]() -> Values {
          Value* start = create_address(builder_, at);
          if (is_load_) return {load_butterfly(lanes_, pattern_.element, start, flipped)};
          store_butterfly(lanes_, stored_.front(), start, flipped);
          return {};
        },
        [&] { return move_lane_by_lane(lanes_.vector(offset_)); });
  }

  Value* both(Value* a, Value* b) {
    if (a == builder_.getTrue()) return b;
    return b == builder_.getTrue() ? a : builder_.CreateAnd(a, b);
  }

  Value* is_full() { return builder_.CreateICmpEQ(lanes_.mask, lanes_.full_mask()); }
  bool is_rows() const { return group_.fields.size() == 1 && pattern_.is_contiguous(); }

  bool can_blend() const {
    return is_rows() && pattern_.shape.leaders() == 1 && is_workers_own(group_.address.root);
  }

  bool can_mask() const {
    return is_rows() && lanes_.unit.has_masked_moves &&
           (pattern_.element_bytes >= 4 || lanes_.unit.has_mask_registers);
  }

  Values load(llvm::ArrayRef<Value*> leaders) {
    Values bases;
    std::int64_t slot = 0;
    for (const auto& [segment, leader] : llvm::enumerate(leaders)) {
      const Span span = pattern_.span(segment);
      Value* start = guards_.readable_span(first_, {root_, leader, span.start}, span.bytes, slot);
      bases.push_back(create_address(builder_, {.root = start, .constant = -span.start}));
      slot += static_cast<std::int64_t>(llvm::alignTo(span.bytes, 8));
    }
    return load_from(bases);
  }

  Values store(llvm::ArrayRef<Value*> bases) {
    const auto streamed = [&] {
      stream_pattern(lanes_, pattern_, bases, stored_);
      return Values{};
    };
    return lanes_.choose(
        can_stream(lanes_, group_, pattern_, bases), streamed, [&] { return store_cached(bases); },
        1);
  }

  Values store_cached(llvm::ArrayRef<Value*> bases) {
    fetch_ahead(lanes_, group_, pattern_, bases);
    if (can_blend() && !lanes_.is_full()) {
      Value* old = load_pattern(lanes_, pattern_, bases).front();
      // LLVM would otherwise turn this back into a masked store.
      llvm::cast<llvm::LoadInst>(old)->setVolatile(true);
      store_pattern(lanes_, pattern_, bases, {lanes_.blend(lanes_.mask, stored_.front(), old)});
      return {};
    }
    // Masked stores are slow on some CPUs, even when all lanes are on.
    return lanes_.choose(
        can_mask() ? is_full() : builder_.getTrue(),
        [&] {
          store_pattern(lanes_, pattern_, bases, stored_);
          return Values{};
        },
        [&] { return store_masked(bases); });
  }

  Values store_masked(llvm::ArrayRef<Value*> bases) {
    const unsigned segment = pattern_.shape.segment;
    Value* active = lanes_.to_conditions(lanes_.mask, pattern_.element);
    for (const auto& [index, base] : llvm::enumerate(bases)) {
      const auto part = llvm::createSequentialMask(index * segment, segment, 0);
      Value* pointer = create_address(builder_, {.root = base, .constant = group_.fields.front()});
      Value* values = builder_.CreateShuffleVector(stored_.front(), part);
      builder_.CreateMaskedStore(values, pointer, llvm::Align(1),
                                 builder_.CreateShuffleVector(active, part));
    }
    return {};
  }

  // One test of a whole warp's addresses leaves code with no branches.
  Values gather_or_scatter() {
    note_lane_by_lane(first_);
    Pattern own = pattern_;
    own.shape = Shape::varying(lanes_.width);
    const bool are_records = has_records(own, is_load_);
    const bool is_in_loop = lanes_.analysis.control().loops().getLoopFor(first_.getParent());
    // A loop over the active lanes is shorter, but a CPU cannot foresee its end.
    const bool takes_all =
        lanes_.is_full() || (is_load_ && !first_.isAtomic() && !first_.isVolatile() && is_in_loop);
    const auto [low, high] = std::ranges::minmax(group_.fields);
    const Span span{low, high - low + static_cast<std::int64_t>(ir::accessed_bytes(first_))};
    const auto [offsets, are_within] =
        root_ && takes_all && (are_records || group_.fields.size() <= max_sparse_fields)
            ? guards_.test_all(first_, root_, offset_, span)
            : Guards::AllLanes{};
    if (!are_within) return move_lane_by_lane(lanes_.vector(offset_));
    return lanes_.choose(
        are_within, [&] { return are_records ? move_records(own, offsets) : move_all(offsets); },
        [&] {
          const llvm::SaveAndRestore restore(lanes_.mask, lanes_.opaque_mask());
          return move_lane_by_lane(lanes_.vector(offset_));
        },
        Lanes::nearly_always);
  }

  Values move_all(Value* offsets) {
    const llvm::SaveAndRestore<Value*> restore(lanes_.mask, lanes_.full_mask());
    const auto move_one = [&](llvm::ArrayRef<Value*> lane) {
      Values loaded;
      for (const auto& [index, field] : llvm::enumerate(group_.fields)) {
        Value* pointer = create_address(builder_, {root_, lane.back(), field});
        if (is_load_) {
          loaded.push_back(copy_access({pointer}));
        } else {
          copy_access({lane[index], pointer});
        }
      }
      return loaded;
    };
    Values inputs = stored_;
    inputs.push_back(offsets);
    return lanes_.for_each_lane(inputs, move_one, Lanes::many_copies);
  }

  Values move_records(const Pattern& own, Value* offsets) {
    Values bases;
    for (Value* offset : lanes_.elements(offsets))
      bases.push_back(builder_.CreatePtrAdd(root_, offset));
    if (is_load_) return load_records(lanes_, own, bases);
    store_records(lanes_, own, bases, stored_);
    return {};
  }

  Values move_lane_by_lane(Value* offsets) {
    Values inputs = stored_;
    inputs.push_back(offsets);
    if (!root_) inputs.push_back(lanes_.vector(group_.address.root));
    return lanes_.for_each_lane(inputs, [&](llvm::ArrayRef<Value*> lane) {
      Address at{root_ ? root_ : lane.back(), lane[stored_.size()]};
      if (is_load_) return load_fields(at);
      for (const auto& [index, member] : llvm::enumerate(group_.members)) {
        at.constant = group_.fields[index];
        Value* pointer = guards_.writable(*member, at, lanes_.current_lane());
        copy_access({lane[index], pointer});
      }
      return Values{};
    });
  }

  // One guard serves all of a lane's fields.
  Values load_fields(Address at) {
    const auto [low, high] = std::ranges::minmax(group_.fields);
    at.constant = low;
    Value* start = guards_.readable(first_, at, high - low + ir::accessed_bytes(first_));
    Values loaded;
    for (const std::int64_t field : group_.fields) {
      loaded.push_back(
          copy_access({create_address(builder_, {.root = start, .constant = field - low})}));
    }
    return loaded;
  }

  Value* copy_access(llvm::ArrayRef<Value*> operands) {
    llvm::Instruction* access = insert_copy(builder_, first_, operands);
    if (!access->isAtomic()) llvm::setLoadStoreAlignment(access, llvm::Align(1));
    return access;
  }

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  Guards& guards_;
  const AccessGroup& group_;
  llvm::Instruction& first_;
  bool is_load_;
  Value* root_;  ///< Null if the lanes' roots differ.
  Value* offset_;
  Pattern pattern_;
  Values stored_;
};

}  // namespace

void widen_accesses(Lanes& lanes, Guards& guards, const AccessGroup& group) {
  AccessWidener(lanes, guards, group).widen();
}

void widen_prefetch(Lanes& lanes, llvm::Instruction& prefetch) {
  const auto fetch = [&](llvm::ArrayRef<Value*> pointer) {
    insert_copy(lanes.builder, prefetch, pointer);
    return Values{};
  };
  Value* pointer = prefetch.getOperand(0);
  if (lanes.shape(pointer).is_uniform()) {
    fetch({lanes.scalar(pointer)});
  } else {
    lanes.for_each_lane({lanes.vector(pointer)}, fetch);
  }
}

}  // namespace crosswarp::cpu
