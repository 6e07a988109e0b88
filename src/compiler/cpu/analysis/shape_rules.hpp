#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

#include "compiler/cpu/analysis/shape.hpp"

namespace crosswarp::cpu {

using ShapeOf = llvm::function_ref<Shape(const llvm::Value*)>;

/// The shape of an instruction other than a phi, given its operands' shapes.
Shape infer_shape(const llvm::Instruction& instruction, ShapeOf shape_of, unsigned width);

/// Only integers of up to 64 bits have offsets, and of the other types only pointers segments.
Shape fit_to_type(const Shape& shape, const llvm::Type* type);

/// `meet` for two values of `type`.
Shape meet(const Shape& a, const Shape& b, const llvm::Type* type);

}  // namespace crosswarp::cpu
