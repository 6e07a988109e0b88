// Accesses to `x[i ^ u]`, where i is consecutive and u is uniform, as in sorting networks and FFTs.
// They touch one warp's worth of neighbouring elements, in another order.
#pragma once

#include <optional>

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

struct Butterfly {
  llvm::Value* offset;   ///< Of the first of those elements.
  llvm::Value* flipped;  ///< Lane l has element `l ^ flipped`. An i32.
};

/// Whether `index` is `i ^ u` in that sense.
bool is_butterfly_index(const ShapeAnalysis& analysis, const llvm::Value* index);
bool is_butterfly_offset(const ShapeAnalysis& analysis, const llvm::Value* offset,
                         std::int64_t element_bytes);

/// For an index or an offset that is one.
Butterfly butterfly_of(Lanes& lanes, llvm::Value* value);

llvm::Value* load_butterfly(Lanes& lanes, llvm::Type* element, llvm::Value* start,
                            llvm::Value* flipped);

/// Inactive lanes' elements are read and written back.
void store_butterfly(Lanes& lanes, llvm::Value* vector, llvm::Value* start, llvm::Value* flipped);

}  // namespace crosswarp::cpu
