#include "compiler/cpu/widen/patterns.hpp"

#include <map>

#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/widen/records.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

// In elements from the base of the lane's segment.
std::int64_t position(const Pattern& pattern, unsigned lane, std::size_t field) {
  return (pattern.shape.from_leader(lane) + pattern.fields[field]) / pattern.element_bytes;
}

// Each position that some lanes access, with its last accessor's index in the fields' vectors.
std::map<std::int64_t, int> accessed(const Pattern& pattern, unsigned first, unsigned count) {
  std::map<std::int64_t, int> positions;
  for (std::size_t field = 0; field < pattern.fields.size(); ++field) {
    for (unsigned lane = first; lane < first + count; ++lane) {
      positions[position(pattern, lane, field)] = field * pattern.shape.width + lane;
    }
  }
  return positions;
}

// Loads of one length that cover what a register's worth of lanes reads.
struct Cover {
  unsigned length = 0;
  llvm::SmallVector<std::int64_t, 8> starts;

  int index_of(std::int64_t position) const {
    const auto* start =
        llvm::find_if(starts, [&](std::int64_t s) { return position < s + length; });
    return static_cast<int>((start - starts.begin()) * length + position - *start);
  }
};

// The shortest loads that take the fewest.
Cover cover(const Pattern& pattern, unsigned first, unsigned count, const VectorUnit& unit) {
  const auto positions = accessed(pattern, first, count);
  const std::int64_t end = positions.rbegin()->first + 1;
  const std::int64_t longest =
      std::min<std::int64_t>(end - positions.begin()->first, unit.bytes / pattern.element_bytes);
  Cover best;
  for (unsigned length = 1; length <= longest; length *= 2) {
    Cover next{.length = length, .starts = {}};
    for (const auto& [at, accessor] : positions) {
      if (next.starts.empty() || at >= next.starts.back() + length) {
        next.starts.push_back(std::min(at, end - length));
      }
    }
    if (length == 1 || next.starts.size() < best.starts.size()) best = next;
  }
  return best;
}

unsigned lanes_per_register(const Pattern& pattern, const VectorUnit& unit) {
  return std::min<unsigned>(pattern.shape.segment, unit.bytes / pattern.element_bytes);
}

struct Run {
  std::int64_t start;
  llvm::SmallVector<int, warp_size> sources;
};

// A store may not touch the gaps, which can be another thread's.
llvm::SmallVector<Run, 2> runs(const Pattern& pattern, unsigned first) {
  llvm::SmallVector<Run, 2> found;
  for (const auto& [at, accessor] : accessed(pattern, first, pattern.shape.segment)) {
    if (found.empty() || at != found.back().start + std::ssize(found.back().sources)) {
      found.push_back({at, {}});
    }
    found.back().sources.push_back(accessor);
  }
  return found;
}

Value* at(llvm::IRBuilderBase& builder, const Pattern& pattern, Value* base, std::int64_t index) {
  return create_address(builder, {.root = base, .constant = index * pattern.element_bytes});
}

Values load_one_by_one(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases) {
  llvm::IRBuilder<>& builder = lanes.builder;
  Values vectors;
  for (const std::int64_t field : pattern.fields) {
    Value* vector = llvm::PoisonValue::get(lanes.vector_type(pattern.element));
    for (unsigned lane = 0; lane < lanes.width; ++lane) {
      Value* address =
          create_address(builder, {.root = bases[lane / pattern.shape.segment],
                                   .constant = pattern.shape.from_leader(lane) + field});
      vector = builder.CreateInsertElement(
          vector, builder.CreateAlignedLoad(pattern.element, address, llvm::Align(1)), lane);
    }
    vectors.push_back(vector);
  }
  return vectors;
}

}  // namespace

Span Pattern::span(unsigned segment) const {
  const auto positions = accessed(*this, segment * shape.segment, shape.segment);
  const std::int64_t first = positions.begin()->first;
  return {first * element_bytes, (positions.rbegin()->first + 1 - first) * element_bytes};
}

bool is_regular(const Pattern& pattern) {
  const auto fits = [&](std::int64_t bytes) {
    return bytes % pattern.element_bytes == 0 && -max_displacement < bytes &&
           bytes < max_displacement;
  };
  if (pattern.shape.is_varying() || pattern.element_bytes == 0) return false;
  for (unsigned lane = 0; lane < pattern.shape.width; ++lane) {
    if (!fits(pattern.shape.from_leader(lane))) return false;
  }
  return llvm::all_of(pattern.fields, fits);
}

bool is_dense(const Pattern& pattern) {
  return llvm::all_of(llvm::seq(pattern.shape.leaders()), [&](unsigned segment) {
    const auto found = runs(pattern, segment * pattern.shape.segment);
    return found.front().sources.size() == pattern.shape.segment * pattern.fields.size();
  });
}

bool is_worth_loading(const Pattern& pattern, const VectorUnit& unit) {
  if (!is_regular(pattern)) return false;
  const unsigned count = lanes_per_register(pattern, unit);
  std::size_t loads = 0;
  for (unsigned first = 0; first < pattern.shape.width; first += count) {
    loads += cover(pattern, first, count, unit).starts.size();
  }
  return 2 * loads <= pattern.shape.width * pattern.fields.size();
}

bool is_worth_storing(const Pattern& pattern) {
  if (!is_regular(pattern)) return false;
  std::size_t stores = 0;
  for (unsigned first = 0; first < pattern.shape.width; first += pattern.shape.segment) {
    stores += runs(pattern, first).size();
  }
  return 2 * stores <= pattern.shape.width * pattern.fields.size();
}

Values load_pattern(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases) {
  if (Values records = load_records(lanes, pattern, bases); !records.empty()) return records;
  if (!is_worth_loading(pattern, lanes.unit)) return load_one_by_one(lanes, pattern, bases);
  llvm::IRBuilder<>& builder = lanes.builder;
  const bool is_plain = pattern.is_contiguous() && pattern.fields.size() == 1;
  const unsigned count = is_plain ? pattern.shape.segment : lanes_per_register(pattern, lanes.unit);
  llvm::SmallVector<Values> parts(pattern.fields.size());
  for (unsigned first = 0; first < lanes.width; first += count) {
    const Cover loads = is_plain ? Cover{count, {position(pattern, first, 0)}}
                                 : cover(pattern, first, count, lanes.unit);
    Values pieces;
    for (const std::int64_t start : loads.starts) {
      pieces.push_back(builder.CreateAlignedLoad(
          llvm::FixedVectorType::get(pattern.element, loads.length),
          at(builder, pattern, bases[first / pattern.shape.segment], start), llvm::Align(1)));
    }
    Value* loaded = concatenate(builder, pieces);
    for (const auto& [field, part] : llvm::enumerate(parts)) {
      llvm::SmallVector<int, warp_size> sources;
      for (unsigned lane = first; lane < first + count; ++lane) {
        sources.push_back(loads.index_of(position(pattern, lane, field)));
      }
      part.push_back(is_plain ? loaded : builder.CreateShuffleVector(loaded, sources));
    }
  }
  Values vectors;
  for (const Values& part : parts) vectors.push_back(concatenate(builder, part));
  return vectors;
}

void store_pattern(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases,
                   llvm::ArrayRef<Value*> vectors) {
  if (store_records(lanes, pattern, bases, vectors)) return;
  llvm::IRBuilder<>& builder = lanes.builder;
  Value* all = concatenate(builder, vectors);
  for (const auto& [segment, base] : llvm::enumerate(bases)) {
    for (const Run& run : runs(pattern, segment * pattern.shape.segment)) {
      builder.CreateAlignedStore(builder.CreateShuffleVector(all, run.sources),
                                 at(builder, pattern, base, run.start), llvm::Align(1));
    }
  }
}

}  // namespace crosswarp::cpu
