#include "compiler/cpu/widen/guards.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/cpu/prepare/memory_layout.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/cpu/widen/guard_routines.hpp"
#include "compiler/cpu/widen/host_calls.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

bool is_read_only(const Value* object) {
  const auto* array = llvm::dyn_cast<llvm::GlobalVariable>(object);
  return array ? array->isConstant() : llvm::cast<llvm::Argument>(object)->onlyReadsMemory();
}

void reserve(llvm::AllocaInst& temporary, std::int64_t bytes) {
  const std::uint64_t words = llvm::divideCeil(bytes, 8);
  if (words * 8 <= temporary.getDataLayout().getTypeAllocSize(temporary.getAllocatedType())) return;
  temporary.setAllocatedType(
      llvm::ArrayType::get(llvm::Type::getInt64Ty(temporary.getContext()), words));
}

}  // namespace

Guards::Guards(Lanes& lanes, const AccessGroups& groups, llvm::Function& thread,
               const Variant& variant, unsigned warp_threads)
    : lanes_(lanes),
      builder_(lanes.builder),
      groups_(groups),
      thread_(thread),
      variant_(variant),
      warp_threads_(warp_threads),
      temporary_(lanes.new_variable(builder_.getInt64Ty())),
      window_copies_(lanes.new_variable(builder_.getInt64Ty())) {
  window_copies_->setAlignment(llvm::Align(16));
  temporary_->setAlignment(llvm::Align(16));
  for (llvm::Argument& buffer : llvm::drop_end(thread.args(), context_size)) {
    if (ir::uses_of(buffer).escapes) escaped_.push_back(&buffer);
  }
  for (llvm::GlobalVariable& array : thread.getParent()->globals()) {
    if (ir::uses_of(array).escapes) escaped_.push_back(&array);
  }
}

llvm::SmallVector<Value*, 2> Guards::objects_of(Instruction& access) const {
  llvm::SmallVector<const Value*, 2> sources;
  llvm::getUnderlyingObjects(*ir::address_operand(access), sources, nullptr, 0);
  llvm::SmallSetVector<Value*, 2> objects;
  for (const Value* source : sources) {
    if (llvm::isa<llvm::Argument, llvm::GlobalVariable>(source)) {
      objects.insert(const_cast<Value*>(source));
    } else {
      objects.insert_range(escaped_);
    }
  }
  objects.remove_if([&](const Value* object) {
    return !llvm::isa<llvm::LoadInst>(access) && is_read_only(object);
  });
  return objects.takeVector();
}

bool Guards::has_stored_address(Instruction& access) const {
  return ir::is_from_device_memory(*ir::address_operand(access));
}

Value* Guards::whole_address(const Address& at) {
  return builder_.CreatePtrToInt(create_address(builder_, at), builder_.getInt64Ty());
}

Value* Guards::is_within(Value* position, std::int64_t bytes, Value* total) {
  return builder_.CreateICmpULT(position,
                                builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, total,
                                                               builder_.getInt64(bytes - 1)));
}

Guards::Extent Guards::extent_of(Value* object) {
  Value* zero = builder_.getInt64(0);
  const auto* buffer = llvm::dyn_cast<llvm::Argument>(object);
  if (!buffer) return {zero, builder_.getInt64(least_bytes(object))};
  const auto field = [&](std::size_t offset) {
    return load_invariant(builder_, builder_.getInt64Ty(),
                          lanes_.scalar(context(thread_, Context::buffers)),
                          buffer->getArgNo() * sizeof(Buffer) + offset);
  };
  Value* after = field(offsetof(Buffer, bytes));
  if (!variant_.reversed_views) return {zero, after};
  Value* before = field(offsetof(Buffer, bytes_before));
  return {before, builder_.CreateAdd(before, after)};
}

Value* Guards::distance(Value* object, const Address& at) {
  llvm::Type* type = builder_.getInt64Ty();
  Value* bytes = at.offset ? builder_.CreateSExt(at.offset, type) : builder_.getInt64(0);
  if (Value* start = lanes_.scalar(object); start != at.root) {
    bytes = builder_.CreateAdd(bytes, builder_.CreateSub(builder_.CreatePtrToInt(at.root, type),
                                                         builder_.CreatePtrToInt(start, type)));
  }
  return builder_.CreateAdd(bytes, builder_.getInt64(at.constant));
}

Value* Guards::contains(Instruction& access, const Address& at, std::int64_t bytes) {
  return variant_.unguarded ? builder_.getTrue() : test(access, at, bytes);
}

Value* Guards::contains_span(Instruction& access, const Address& at, std::int64_t bytes) {
  const Value* offset = groups_.group_of(access).address.offset;
  const bool has_inactive_lanes = !lanes_.is_full() && offset && !lanes_.shape(offset).is_uniform();
  return has_inactive_lanes ? test(access, at, bytes) : contains(access, at, bytes);
}

bool Guards::needs_no_test(Instruction& access) const {
  const AccessGroup& group = groups_.group_of(access);
  return group.is_within &&
         (llvm::isa<llvm::LoadInst>(access) || !is_read_only(group.address.root));
}

Value* Guards::test(Instruction& access, const Address& at, std::int64_t bytes) {
  if (needs_no_test(access)) return builder_.getTrue();
  Value* in_any = builder_.getFalse();
  for (Value* object : objects_of(access)) {
    const Extent extent = extent_of(object);
    Value* position = builder_.CreateAdd(distance(object, at), extent.before);
    in_any = builder_.CreateOr(is_within(position, bytes, extent.total), in_any);
  }
  if (!has_stored_address(access)) return in_any;
  Value* address = whole_address(at);
  const Values buffer = buffer_near(lanes_, thread_, address, !llvm::isa<llvm::LoadInst>(access));
  return builder_.CreateOr(is_within(builder_.CreateSub(address, buffer[0]), bytes, buffer[1]),
                           in_any);
}

// Sums wrap in 32 bits, but none that wraps comes out below `large_buffer_bytes`.
Guards::AllLanes Guards::test_all(Instruction& access, Value* root, Value* offset, Span span) {
  if ((variant_.unguarded && lanes_.is_full()) || needs_no_test(access)) {
    return {lanes_.vector(offset), builder_.getTrue()};
  }
  const auto objects = objects_of(access);
  if (has_stored_address(access) || variant_.large_buffers || variant_.reversed_views ||
      objects.size() != 1 || lanes_.scalar(objects.front()) != root) {
    return {};
  }
  const auto are_below = [&](Value* numbers, Value* limit) {
    Value* is_below = builder_.CreateICmpULT(builder_.CreateFreeze(numbers),
                                             builder_.CreateVectorSplat(lanes_.width, limit));
    return builder_.CreateICmpEQ(lanes_.to_bits(is_below), lanes_.full_mask());
  };
  Value* are_near = builder_.getTrue();
  if (lanes_.is_full() && is_far_test(*offset) && lanes_.shape(offset).is_varying()) {
    auto& far_test = *llvm::cast<Instruction>(offset);
    offset = far_test.getOperand(0);
    if (!lanes_.ranges.is_near(far_test)) {
      are_near = are_below(lanes_.vector(far_test.getOperand(1)), far_test.getOperand(2));
    }
  }
  llvm::Type* type = lanes_.vector_type(offset->getType());
  Value* offsets = lanes_.blend(lanes_.mask, lanes_.vector(offset),
                                llvm::ConstantInt::getSigned(type, -span.start));
  Value* starts =
      builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, extent_of(objects.front()).total,
                                     builder_.getInt64(span.bytes - 1));
  Value* positions = builder_.CreateAdd(offsets, llvm::ConstantInt::getSigned(type, span.start));
  return {offsets,
          builder_.CreateAnd(are_below(positions, builder_.CreateTrunc(starts, offset->getType())),
                             are_near)};
}

Value* Guards::redirect(Value* is_valid, const Address& at, const Room& room,
                        llvm::function_ref<void(Value*)> prepare_temporary) {
  Value* pointer = builder_.CreateAddrSpaceCast(create_address(builder_, at), builder_.getPtrTy());
  return lanes_.choose(
      is_valid, [&]() -> Values { return {pointer}; },
      [&]() -> Values {
        reserve(*room.temporary, room.slot + room.bytes);
        Value* temporary = builder_.CreatePtrAdd(room.temporary, builder_.getInt64(room.slot));
        prepare_temporary(temporary);
        return {temporary};
      },
      Lanes::nearly_always)[0];
}

void Guards::copy_readable(Instruction& access, const Address& at, std::int64_t bytes,
                           Value* copy) {
  const auto objects = objects_of(access);
  Value* pointer = builder_.CreateAddrSpaceCast(create_address(builder_, at), copy->getType());
  Value* zero = builder_.getInt64(0);
  if (objects.empty()) copy_within(builder_, {copy, pointer, bytes, zero, zero, true});
  for (Value* object : objects) {
    const Extent extent = extent_of(object);
    copy_within(builder_,
                {copy, pointer, bytes, builder_.CreateAdd(distance(object, at), extent.before),
                 extent.total, object == objects.front()});
  }
  if (!has_stored_address(access)) return;
  Value* address = whole_address(at);
  const Values buffer = buffer_near(lanes_, thread_, address, false);
  copy_within(builder_,
              {copy, pointer, bytes, builder_.CreateSub(address, buffer[0]), buffer[1], false});
  lanes_.choose(
      builder_.CreateIsNotNull(buffer[0]), [] { return Values{}; },
      [&] {
        report(access, at, lanes_.first_active_lane());
        return Values{};
      });
}

Value* Guards::read_or_copy(Value* is_valid, Instruction& access, const Address& at,
                            const Room& room) {
  return redirect(is_valid, at, room,
                  [&](Value* copy) { copy_readable(access, at, room.bytes, copy); });
}

Value* Guards::read(Instruction& load, const Address& at,
                    llvm::function_ref<Value*(Value*)> load_from) {
  const std::int64_t bytes = ir::accessed_bytes(load);
  return lanes_.choose(
      contains(load, at, bytes),
      [&]() -> Values { return {load_from(create_address(builder_, at))}; },
      [&]() -> Values {
        return {load_from(read_or_copy(builder_.getFalse(), load, at, {temporary_, 0, bytes}))};
      },
      Lanes::nearly_always)[0];
}

Value* Guards::readable(Instruction& access, const Address& at, std::int64_t bytes) {
  return read_or_copy(contains(access, at, bytes), access, at, {temporary_, 0, bytes});
}

Value* Guards::readable_span(Instruction& access, const Address& at, std::int64_t bytes,
                             std::int64_t slot) {
  return read_or_copy(contains_span(access, at, bytes), access, at, {temporary_, slot, bytes});
}

Values Guards::window_bases(const AccessGroup& group) {
  const ReadWindow& window = *group.window;
  if (window.first == &group && !window.follows) {
    open(window);
    for (const ReadWindow* follower : window.followers) open(*follower);
  }
  return window_bases_.at(&window);
}

void Guards::open(const ReadWindow& window) {
  const AccessGroup& group = *window.first;
  Value* root = lanes_.scalar(group.address.root);
  Value* offset = group.address.offset ? group.address.offset : builder_.getInt32(0);
  Values& bases = window_bases_[&window];
  bases.clear();
  for (const auto& [leader, part] : llvm::zip(lanes_.leaders(offset), window.parts)) {
    const Address at{root, leader, part.start};
    Instruction& load = *group.place();
    Value* start = read_or_copy(contains_span(load, at, part.bytes), load, at,
                                {window_copies_, part.slot, part.bytes});
    bases.push_back(create_address(builder_, {.root = start, .constant = -at.constant}));
  }
}

Value* Guards::updatable(Instruction& load, Instruction& store, const Address& at) {
  const std::int64_t bytes = ir::accessed_bytes(store);
  if (has_stored_address(load)) return readable(load, at, bytes);
  return updated_[&store] =
             redirect(contains(store, at, bytes), at, {temporary_, 0, bytes}, [&](Value* copy) {
               copy_readable(load, at, bytes, copy);
               report(store, at, lanes_.first_active_lane());
             });
}

Value* Guards::writable(Instruction& access, const Address& at, Value* lane) {
  if (Value* guarded = updated_.lookup(&access)) {
    updated_.erase(&access);
    return guarded;
  }
  const std::int64_t bytes = ir::accessed_bytes(access);
  return redirect(contains(access, at, bytes), at, {temporary_, 0, bytes}, [&](Value* temporary) {
    builder_.CreateStore(llvm::Constant::getNullValue(ir::accessed_type(access)), temporary);
    report(access, at, lane);
  });
}

void Guards::report(Instruction& access, const Address& at, Value* lane) {
  auto objects = objects_of(access);
  if (has_stored_address(access)) objects.clear();

  FaultSite site{.location = ir::location_of(access),
                 .element_bytes = ir::accessed_bytes(access),
                 .is_read = llvm::isa<llvm::LoadInst>(access)};
  Value* offset = builder_.getInt64(0);
  if (objects.size() == 1) {
    offset = distance(objects.front(), at);
    if (const auto* buffer = llvm::dyn_cast<llvm::Argument>(objects.front())) {
      site.parameter = buffer->getArgNo();
    } else {
      const ir::ArrayFacts facts = ir::facts_of_array(*objects.front());
      site.array = facts.name;
      site.array_bytes = facts.bytes;
      site.element_bytes = facts.element_bytes;
    }
  }
  const auto given = [&](Context which) { return lanes_.scalar(context(thread_, which)); };
  Value* first = builder_.CreateMul(given(Context::warp), builder_.getInt32(warp_threads_));
  // MLX's own layer norm writes before its private array, harmlessly on Apple's GPUs.
  const bool is_private = objects.size() == 1 && is_private_array(objects.front());
  lanes_.choose(
      is_private ? builder_.CreateICmpULT(offset, builder_.getInt64(-max_displacement))
                 : builder_.getTrue(),
      [&] {
        record_fault(
            builder_, given(Context::fault),
            {offset, builder_.getInt32(sites_.size()),
             thread_at(builder_,
                       builder_.CreateAdd(first, builder_.CreateTrunc(lane, first->getType())),
                       variant_, lanes_.order),
             given(Context::group_x), given(Context::group_y), given(Context::group_z)});
        return Values{};
      },
      [] { return Values{}; });
  sites_.push_back(std::move(site));
}

}  // namespace crosswarp::cpu
