// A worker's private copy of a buffer that the kernel only accumulates into.
#pragma once

#include "core/cpu_abi.hpp"
#include "core/lowered_kernel.hpp"

namespace crosswarp::cpu {

/// Fills the table with the value that changes nothing: for a sum of floats, -0.
void clear_table(const Buffer& table, const Accumulator& accumulator);

/// Updates the real buffer with the table, atomically, leaving elements alone that gained nothing.
void merge_table(const Buffer& table, void* buffer, const Accumulator& accumulator);

}  // namespace crosswarp::cpu
