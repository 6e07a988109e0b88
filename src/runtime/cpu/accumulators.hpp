// A worker's private copy of a buffer that the kernel only adds to.
#pragma once

#include "core/cpu_abi.hpp"
#include "crosswarp/dtype.hpp"

namespace crosswarp::cpu {

/// Fills the table with the value that changes nothing when it is added: for floats, -0.
void clear_table(const Buffer& table, Dtype dtype);

/// Adds the table to the real buffer, atomically, leaving elements alone that gained nothing.
void merge_table(const Buffer& table, void* buffer, Dtype dtype);

}  // namespace crosswarp::cpu
