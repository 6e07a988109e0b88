// Patterns in which each lane has a record of neighbouring fields, as with a `float4`. General
// shuffles would move these too, with about four times the instructions.
#pragma once

#include "compiler/cpu/widen/patterns.hpp"

namespace crosswarp::cpu {

/// Whether the functions below are sure to move these fields, if each lane has a base of its own.
bool has_records(const Pattern& pattern, bool to_load);

/// Loads up to 16 bytes at a time for each lane and transposes them, and unpacks narrow fields from
/// 32-bit words. Returns nothing if general shuffles would do better.
Values load_records(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<llvm::Value*> bases);

/// Returns false, and does nothing, unless the fields fill whole blocks of 16 bytes.
bool store_records(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<llvm::Value*> bases,
                   llvm::ArrayRef<llvm::Value*> vectors);

}  // namespace crosswarp::cpu
