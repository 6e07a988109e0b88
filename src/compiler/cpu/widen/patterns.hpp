// Accesses whose lanes are at constant distances from each other, as vector moves and shuffles.
// They ignore the mask. Loads read between the lanes' addresses too, though never beyond them.
#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// In bytes, from a segment's base.
struct Span {
  std::int64_t start;
  std::int64_t bytes;
};

/// Lane l's field f is at `bases[l / segment] + shape.from_leader(l) + fields[f]`, in bytes.
struct Pattern {
  Shape shape;
  llvm::ArrayRef<std::int64_t> fields;
  llvm::Type* element = nullptr;
  std::int64_t element_bytes = 0;
  bool holds_halves = false;

  bool is_contiguous() const { return shape.has_stride(element_bytes); }
  Span span(unsigned segment) const;
};

/// Whether the distances are whole numbers of elements, and not huge.
bool is_regular(const Pattern& pattern);

/// Whether each segment touches no byte twice, and leaves no gap.
bool is_dense(const Pattern& pattern);

/// Whether vector moves would beat one move for each lane.
bool is_worth_loading(const Pattern& pattern, const VectorUnit& unit);
bool is_worth_storing(const Pattern& pattern);

/// A vector for each field.
Values load_pattern(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<llvm::Value*> bases);

void store_pattern(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<llvm::Value*> bases,
                   llvm::ArrayRef<llvm::Value*> vectors);

}  // namespace crosswarp::cpu
