#include "compiler/cpu/widen/warp_operations.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/cpu/widen/arithmetic.hpp"
#include "compiler/cpu/widen/butterfly.hpp"
#include "compiler/ir/warp_arithmetic.hpp"

namespace crosswarp::cpu {
namespace {

using ir::identity;
using ir::Intrinsic;
using ir::WarpOp;
using llvm::Value;

// What changes no result at all, not even a zero's sign or a NaN.
llvm::Constant* neutral(WarpOp operation, llvm::Type* type) {
  if (!type->isFPOrFPVectorTy() || operation == WarpOp::multiply) return identity(operation, type);
  return operation == WarpOp::add ? llvm::ConstantFP::getNegativeZero(type)
                                  : llvm::ConstantFP::getNaN(type);
}

Value* shifted_up(Lanes& lanes, Value* vector, unsigned distance, Value* fill) {
  llvm::SmallVector<int, warp_size> sources;
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    sources.push_back(static_cast<int>(lane < distance ? lanes.width + lane : lane - distance));
  }
  return lanes.builder.CreateShuffleVector(vector, fill, sources);
}

Value* scan(Lanes& lanes, WarpOp operation, Value* vector, bool exclusive) {
  llvm::Constant* fill = (exclusive ? identity : neutral)(operation, vector->getType());
  vector = lanes.blend(lanes.mask, vector, fill);
  if (exclusive) vector = shifted_up(lanes, vector, 1, fill);
  for (unsigned distance = 1; distance < lanes.width; distance *= 2) {
    vector = combine(lanes.builder, operation, shifted_up(lanes, vector, distance, fill), vector);
  }
  return vector;
}

Wide shuffle(Lanes& lanes, Value* value, Value* source) {
  llvm::IRBuilder<>& builder = lanes.builder;
  // An inactive lane gives zero, so that a sum by shuffles is right in a partial warp too.
  Value* vector = lanes.vector(value);
  vector = lanes.blend(lanes.mask, vector, llvm::Constant::getNullValue(vector->getType()));
  const Shape shape = lanes.shape(source);
  const unsigned last = lanes.width - 1;
  if (shape.is_uniform()) {
    return {.leaders = {builder.CreateExtractElement(
                vector, builder.CreateAnd(lanes.scalar(source), last))}};
  }
  if (shape.is_constant()) {
    llvm::SmallVector<int, warp_size> sources;
    for (unsigned lane = 0; lane <= last; ++lane) sources.push_back(shape.offsets[lane] & last);
    return {.vector = builder.CreateShuffleVector(vector, sources)};
  }
  Value* memory = lanes.spill(vector, 2);
  if (value->getType()->getScalarSizeInBits() >= 32 && is_butterfly_index(lanes.analysis, source)) {
    return {.vector = load_butterfly(lanes, value->getType(), memory,
                                     butterfly_of(lanes, source).flipped)};
  }
  return {.vector = lanes.for_each_lane({builder.CreateAnd(lanes.vector(source), last)},
                                        [&](llvm::ArrayRef<Value*> lane) -> Values {
                                          llvm::Type* type = value->getType();
                                          return {builder.CreateLoad(
                                              type, builder.CreateGEP(type, memory, lane[0]))};
                                        })[0]};
}

Value* ballot(Lanes& lanes, Value* vote) {
  const auto* widened = llvm::dyn_cast<llvm::ZExtInst>(vote);
  Value* bits = widened && widened->getSrcTy()->isIntegerTy(1)
                    ? lanes.bits(widened->getOperand(0))
                    : lanes.to_bits(lanes.builder.CreateIsNotNull(lanes.vector(vote)));
  return lanes.builder.CreateAnd(bits, lanes.mask);
}

}  // namespace

Value* reduce_active(Lanes& lanes, WarpOp operation, Value* vector) {
  llvm::IRBuilder<>& builder = lanes.builder;
  vector = lanes.blend(lanes.mask, vector, neutral(operation, vector->getType()));
  for (unsigned half = lanes.width / 2; half > 0; half /= 2) {
    const auto part = [&](unsigned first) {
      return builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, half, 0));
    };
    Value* low = part(0);
    vector = combine(builder, operation, low, part(half));
  }
  return builder.CreateExtractElement(vector, std::uint64_t{0});
}

void widen_intrinsic(Lanes& lanes, llvm::CallInst& call) {
  const Intrinsic kind = ir::intrinsic_called(call);
  switch (kind) {
    case Intrinsic::barrier:
    case Intrinsic::yield:
      insert_copy(lanes.builder, call, {});
      break;
    case Intrinsic::opaque_zero:
      lanes.define(&call, {.leaders = {lanes.builder.getInt32(0)}});
      break;
    case Intrinsic::ballot:
      lanes.define(&call, {.leaders = {ballot(lanes, call.getArgOperand(0))}});
      break;
    case Intrinsic::shuffle:
      lanes.define(&call, shuffle(lanes, call.getArgOperand(0), call.getArgOperand(1)));
      break;
    case Intrinsic::reduce:
      lanes.define(&call, {.leaders = {reduce_active(lanes, ir::operation_of(call),
                                                     lanes.vector(call.getArgOperand(1)))}});
      break;
    case Intrinsic::scan:
    case Intrinsic::exclusive_scan:
      lanes.define(
          &call, {.vector = scan(lanes, ir::operation_of(call), lanes.vector(call.getArgOperand(1)),
                                 kind == Intrinsic::exclusive_scan)});
      break;
    default:
      // The lane is a constant, and a warp's accesses are in order without a barrier.
      break;
  }
}

}  // namespace crosswarp::cpu
