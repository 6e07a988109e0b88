#include "compiler/metal/positions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "core/limits.hpp"

namespace crosswarp::metal {
namespace {

enum class Form : std::uint8_t {
  by_axis,    ///< `intrinsic(axis)`
  origin,     ///< 0 on each axis
  number,     ///< `operand`
  quotient,   ///< `intrinsic() / operand`
  remainder,  ///< `intrinsic() % operand`
  count,      ///< The product of `intrinsic(axis)`, divided by `operand` and rounded up.
};

struct Position {
  llvm::StringLiteral attribute;
  Form form;
  const char* intrinsic = nullptr;
  unsigned operand = 1;
};

constexpr unsigned quad_size = 4;

constexpr Position positions[] = {
    {"thread_position_in_grid", Form::by_axis, "__cw_global_id"},
    {"thread_position_in_threadgroup", Form::by_axis, "__cw_local_id"},
    {"threadgroup_position_in_grid", Form::by_axis, "__cw_group_id"},
    {"threadgroups_per_grid", Form::by_axis, "__cw_group_count"},
    {"threads_per_grid", Form::by_axis, "__cw_total_threads"},
    {"threads_per_threadgroup", Form::by_axis, "__cw_group_size"},
    {"dispatch_threads_per_threadgroup", Form::by_axis, "__cw_launch_group_size"},
    {"grid_size", Form::by_axis, "__cw_total_threads"},
    {"grid_origin", Form::origin},
    {"thread_index_in_threadgroup", Form::quotient, "__cw_local_index"},
    {"thread_index_in_simdgroup", Form::quotient, "__cw_lane"},
    {"thread_index_in_quadgroup", Form::remainder, "__cw_lane", quad_size},
    {"simdgroup_index_in_threadgroup", Form::quotient, "__cw_warp"},
    {"quadgroup_index_in_threadgroup", Form::quotient, "__cw_local_index", quad_size},
    {"simdgroups_per_threadgroup", Form::count, "__cw_group_size", warp_size},
    {"quadgroups_per_threadgroup", Form::count, "__cw_group_size", quad_size},
    {"dispatch_simdgroups_per_threadgroup", Form::count, "__cw_launch_group_size", warp_size},
    {"dispatch_quadgroups_per_threadgroup", Form::count, "__cw_launch_group_size", quad_size},
    {"threads_per_simdgroup", Form::number, nullptr, warp_size},
    {"thread_execution_width", Form::number, nullptr, warp_size},
};

const Position* find_position(llvm::StringRef attribute) {
  const Position* found = llvm::find_if(
      positions, [&](const Position& position) { return position.attribute == attribute; });
  return found == std::end(positions) ? nullptr : found;
}

}  // namespace

bool is_position(llvm::StringRef attribute) { return find_position(attribute) != nullptr; }

unsigned axes_of_position(llvm::StringRef attribute) {
  const Form form = find_position(attribute)->form;
  return form == Form::by_axis || form == Form::origin ? 3 : 1;
}

llvm::Value* emit_position(llvm::IRBuilderBase& builder, llvm::StringRef attribute, unsigned axis) {
  const Position& position = *find_position(attribute);
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::Type* i32 = builder.getInt32Ty();
  const auto call = [&] {
    return builder.CreateCall(module.getOrInsertFunction(position.intrinsic, i32));
  };
  const auto call_on = [&](unsigned on) {
    return builder.CreateCall(module.getOrInsertFunction(position.intrinsic, i32, i32),
                              builder.getInt32(on));
  };
  llvm::Value* operand = builder.getInt32(position.operand);
  switch (position.form) {
    case Form::by_axis:
      return call_on(axis);
    case Form::origin:
      return builder.getInt32(0);
    case Form::number:
      return operand;
    case Form::quotient:
      return builder.CreateUDiv(call(), operand);
    case Form::remainder:
      return builder.CreateURem(call(), operand);
    case Form::count:
      break;
  }
  llvm::Value* threads = call_on(0);
  for (const unsigned on : {1, 2}) threads = builder.CreateMul(threads, call_on(on));
  return builder.CreateUDiv(builder.CreateAdd(threads, builder.getInt32(position.operand - 1)),
                            operand);
}

}  // namespace crosswarp::metal
