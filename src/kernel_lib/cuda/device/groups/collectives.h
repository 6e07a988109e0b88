// Cooperative groups: reductions and scans.
#pragma once

#include <cuda/device/groups/tiles.h>

namespace __cw {

// The IR's own operation, if it has this one for this type.
template <class Operation, class Value>
constexpr int ir_operation = -1;

template <class Value>
constexpr bool is_ir_integer = __is_integral(Value) && (sizeof(Value) == 4 || sizeof(Value) == 8);
template <class Value>
constexpr bool is_ir_number = is_ir_integer<Value> || __is_same(Value, float);

}  // namespace __cw

#define __CW_OPERATION(name, formula, is_in_ir, op)                          \
  namespace cooperative_groups {                                             \
  template <class Value>                                                     \
  struct name {                                                              \
    Value operator()(Value a, Value b) const { return formula; }             \
  };                                                                         \
  }                                                                          \
  template <class Value>                                                     \
  constexpr int __cw::ir_operation<cooperative_groups::name<Value>, Value> = \
      __cw::is_in_ir<Value> ? int(op) : -1;
__CW_OPERATION(plus, a + b, is_ir_number, __cw_op_add)
__CW_OPERATION(less, b < a ? b : a, is_ir_number,
               __is_unsigned(Value) ? __cw_op_unsigned_min : __cw_op_min)
__CW_OPERATION(greater, a < b ? b : a, is_ir_number,
               __is_unsigned(Value) ? __cw_op_unsigned_max : __cw_op_max)
__CW_OPERATION(bit_and, (a & b), is_ir_integer, __cw_op_and)
__CW_OPERATION(bit_or, a | b, is_ir_integer, __cw_op_or)
__CW_OPERATION(bit_xor, a ^ b, is_ir_integer, __cw_op_xor)
#undef __CW_OPERATION

namespace __cw {

using cooperative_groups::coalesced_group;

#define __CW_OVER_ACTIVE_LANES(name)       \
  template <int op, class Value>           \
  Value name##_active(Value value) {       \
    if constexpr (__is_same(Value, float)) \
      return __cw_##name##_f32(op, value); \
    else if constexpr (sizeof(Value) == 8) \
      return __cw_##name##_i64(op, value); \
    else                                   \
      return __cw_##name##_i32(op, value); \
  }
__CW_OVER_ACTIVE_LANES(reduce)
__CW_OVER_ACTIVE_LANES(scan)
__CW_OVER_ACTIVE_LANES(exclusive_scan)
#undef __CW_OVER_ACTIVE_LANES

template <class Group, class Value, class Operation>
Value scan_by_shuffles(const Group& group, Value value, Operation& operation) {
#pragma unroll
  for (unsigned distance = 1; distance < Group::__most_threads; distance *= 2) {
    const Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(earlier, value);
  }
  return value;
}

template <unsigned Size, class Value, class Operation>
Value scan(const LaneTile<Size>& tile, Value value, Operation& operation) {
  constexpr int op = ir_operation<Operation, Value>;
  if constexpr (Size == 32 && op >= 0)
    return scan_active<op>(value);
  else
    return __cw::scan_by_shuffles(tile, value, operation);
}

template <class Value, class Operation>
Value scan(const coalesced_group& group, Value value, Operation& operation) {
  constexpr int op = ir_operation<Operation, Value>;
  if constexpr (op >= 0)
    return __cw::among(group.__members(), [=] { return scan_active<op>(value); });
  else
    return __cw::scan_by_shuffles(group, value, operation);
}

// `operation` over the first `count` values, of which there is at least one.
template <unsigned Most, class Value, class Operation>
Value fold(const Value* values, unsigned count, Operation& operation) {
  Value total = values[0];
  for (unsigned i = 1; i < Most; ++i) {
    if (i < count) total = operation(total, values[i]);
  }
  return total;
}

template <unsigned Size, class Value, class Operation>
Value scan(const WarpsTile<Size>& tile, Value value, Operation& operation) {
  value = __cw::scan(LaneTile<32>(0, 1), value, operation);
  const unsigned warp = __cw_warp() % tile.__warps;
  return tile.__exchange(value, 31, [&](const Value* totals) -> Value {
    if (warp == 0) return value;
    return operation(__cw::fold<Size / 32>(totals, warp, operation), value);
  });
}

template <unsigned Size, class Value, class Operation>
Value reduce(const LaneTile<Size>& tile, Value value, Operation& operation) {
  constexpr int op = ir_operation<Operation, Value>;
  if constexpr (Size == 32 && op >= 0) {
    return reduce_active<op>(value);
  } else {
#pragma unroll
    for (unsigned bit = Size / 2; bit != 0; bit /= 2)
      value = operation(value, tile.shfl_xor(value, bit));
    return value;
  }
}

template <class Value, class Operation>
Value reduce(const coalesced_group& group, Value value, Operation& operation) {
  constexpr int op = ir_operation<Operation, Value>;
  if constexpr (op >= 0)
    return __cw::among(group.__members(), [=] { return reduce_active<op>(value); });
  else
    return group.shfl(__cw::scan(group, value, operation), group.size() - 1);
}

template <unsigned Size, class Value, class Operation>
Value reduce(const WarpsTile<Size>& tile, Value value, Operation& operation) {
  value = __cw::reduce(LaneTile<32>(0, 1), value, operation);
  return tile.__exchange(value, 0, [&](const Value* totals) {
    return __cw::fold<Size / 32>(totals, Size / 32, operation);
  });
}

// The value of the thread before. The first thread gets any value.
template <class Group, class Value>
Value from_previous(const Group& group, Value value) {
  if constexpr (Group::__most_threads <= 32) {
    return group.shfl_up(value, 1);
  } else {
    const Value within_warp = LaneTile<32>::shfl_up(value, 1);
    return group.__exchange(value, 31, [&](const Value* lasts) {
      return __cw_lane() == 0 ? lasts[(__cw_warp() - 1) % group.__warps] : within_warp;
    });
  }
}

template <class Operation, class Value>
using result_of = __remove_cvref(decltype((*static_cast<__remove_cvref(Operation)*>(nullptr))(
    *static_cast<Value*>(nullptr), *static_cast<Value*>(nullptr))));

}  // namespace __cw

namespace cooperative_groups {

template <class Group, class Value, class Operation>
auto reduce(const Group& group, Value value, Operation operation) {
  return __cw::reduce(group, __cw::result_of<Operation, Value>(value), operation);
}

template <class Group, class Value, class Operation = plus<Value>>
auto inclusive_scan(const Group& group, Value value, Operation operation = {}) {
  return __cw::scan(group, __cw::result_of<Operation, Value>(value), operation);
}

// The first thread gets zero, whatever the operation.
template <class Group, class Value, class Operation = plus<Value>>
auto exclusive_scan(const Group& group, Value value, Operation operation = {}) {
  if constexpr (__is_base_of(__cw::LaneTile<32>, Group) &&
                __cw::ir_operation<Operation, Value> == __cw_op_add) {
    return __cw::exclusive_scan_active<__cw_op_add>(value);
  } else {
    const auto before =
        __cw::from_previous(group, cooperative_groups::inclusive_scan(group, value, operation));
    return group.thread_rank() == 0 ? __cw::result_of<Operation, Value>{} : before;
  }
}

// These take a cuda::atomic or cuda::atomic_ref, and a standard operation.
#define __CW_UPDATE(name, member)                            \
  template <class Atomic, class Value>                       \
  Value __update(Atomic& atomic, Value value, name<Value>) { \
    return atomic.member(value, Atomic::__relaxed);          \
  }
__CW_UPDATE(plus, fetch_add)
__CW_UPDATE(less, fetch_min)
__CW_UPDATE(greater, fetch_max)
__CW_UPDATE(bit_and, fetch_and)
__CW_UPDATE(bit_or, fetch_or)
__CW_UPDATE(bit_xor, fetch_xor)
#undef __CW_UPDATE

template <class Group, class Atomic, class Value, class Operation>
void reduce_update_async(const Group& group, Atomic&& atomic, Value value, Operation operation) {
  const auto total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() == 0) __update(atomic, total, operation);
}

template <class Group, class Target, class Value, class Operation>
void reduce_store_async(const Group& group, Target&& target, Value value, Operation operation) {
  const auto total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() != 0) return;
  if constexpr (__is_class(__remove_cvref(Target)))
    target.store(total, target.__relaxed);
  else
    *target = total;
}

// Adds the last thread's total to the atomic, and gives everyone what it held before.
template <class Group, class Atomic, class Value, class Operation>
Value __claim(const Group& group, Atomic& atomic, Value total, Operation operation) {
  if (group.thread_rank() == group.size() - 1) total = __update(atomic, total, operation);
  return group.shfl(total, group.size() - 1);
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
auto inclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                           Operation operation = {}) {
  const auto scanned = cooperative_groups::inclusive_scan(group, value, operation);
  return operation(__claim(group, atomic, scanned, operation), scanned);
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
auto exclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                           Operation operation = {}) {
  const auto scanned = cooperative_groups::inclusive_scan(group, value, operation);
  const auto start = __claim(group, atomic, scanned, operation);
  const auto before = __cw::from_previous(group, scanned);
  return group.thread_rank() == 0 ? start : operation(start, before);
}

}  // namespace cooperative_groups
