#include "compiler/cpu/widen/records.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/cpu/prepare/addresses.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;
using Quad = std::array<Value*, 4>;

constexpr std::int64_t word_bytes = 4;
constexpr std::int64_t block_bytes = 16;

// Whether the fields are neighbours, each once, that fill a whole number of `unit`s.
bool fills_units(const Pattern& pattern, std::int64_t unit) {
  llvm::SmallVector<std::int64_t, 16> sorted(pattern.fields);
  llvm::sort(sorted);
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] - sorted[i - 1] != pattern.element_bytes) return false;
  }
  return std::ssize(sorted) * pattern.element_bytes % unit == 0;
}

// Transposes the 4 x 4 words in each 16-byte part of four registers.
Quad transpose(llvm::IRBuilderBase& builder, const Quad& rows, unsigned length) {
  const auto mix = [&](Value* a, Value* b, std::array<int, 4> choice) {
    llvm::SmallVector<int, 16> sources;
    for (unsigned part = 0; part < length; part += 4) {
      for (const int index : choice) sources.push_back(part + index % 4 + index / 4 * length);
    }
    return builder.CreateShuffleVector(a, b, sources);
  };
  const Quad pairs{mix(rows[0], rows[1], {0, 4, 1, 5}), mix(rows[2], rows[3], {0, 4, 1, 5}),
                   mix(rows[0], rows[1], {2, 6, 3, 7}), mix(rows[2], rows[3], {2, 6, 3, 7})};
  return {mix(pairs[0], pairs[1], {0, 1, 4, 5}), mix(pairs[0], pairs[1], {2, 3, 6, 7}),
          mix(pairs[2], pairs[3], {0, 1, 4, 5}), mix(pairs[2], pairs[3], {2, 3, 6, 7})};
}

// One block of a register's worth of lanes. Register r holds those of lanes r, r + 4, ...
struct Tile {
  const Pattern& pattern;
  llvm::ArrayRef<Value*> bases;
  std::int64_t start;
  unsigned first_lane;

  Value* address(llvm::IRBuilderBase& builder, unsigned index) const {
    const unsigned lane = first_lane + index;
    return create_address(builder, {.root = bases[lane / pattern.shape.segment],
                                    .constant = pattern.shape.from_leader(lane) + start});
  }

  std::size_t field(unsigned word) const {
    return llvm::find(pattern.fields, start + word * word_bytes) - pattern.fields.begin();
  }
};

void for_each_tile(const Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases,
                   llvm::function_ref<void(const Tile&, unsigned length)> visit) {
  const unsigned length = std::min<unsigned>(lanes.width, lanes.unit.bytes / word_bytes);
  const auto [low, high] = std::ranges::minmax(pattern.fields);
  for (unsigned first = 0; first < lanes.width; first += length) {
    for (std::int64_t start = low; start < high; start += block_bytes) {
      visit({pattern, bases, start, first}, length);
    }
  }
}

Values load_transposed(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases) {
  llvm::IRBuilder<>& builder = lanes.builder;
  llvm::Type* block = llvm::FixedVectorType::get(pattern.element, 4);
  llvm::SmallVector<Values> parts(pattern.fields.size());
  for_each_tile(lanes, pattern, bases, [&](const Tile& tile, unsigned length) {
    Quad rows{};
    for (unsigned row = 0; row < 4; ++row) {
      Values blocks;
      for (unsigned lane = row; lane < length; lane += 4) {
        blocks.push_back(
            builder.CreateAlignedLoad(block, tile.address(builder, lane), llvm::Align(1)));
      }
      rows[row] = concatenate(builder, blocks);
    }
    const Quad columns = transpose(builder, rows, length);
    for (unsigned word = 0; word < 4; ++word) parts[tile.field(word)].push_back(columns[word]);
  });
  Values vectors;
  for (const Values& part : parts) vectors.push_back(concatenate(builder, part));
  return vectors;
}

Values load_unpacked(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases) {
  llvm::IRBuilder<>& builder = lanes.builder;
  const auto [low, high] = std::ranges::minmax(pattern.fields);
  llvm::SmallVector<std::int64_t> word_fields;
  for (std::int64_t at = 0; at < high - low; at += word_bytes) word_fields.push_back(at);
  const Pattern of_words{pattern.shape, word_fields, builder.getInt32Ty(), word_bytes};
  if (!is_worth_loading(of_words, lanes.unit)) return {};

  Values starts;
  for (Value* base : bases)
    starts.push_back(create_address(builder, {.root = base, .constant = low}));
  const Values words = load_pattern(lanes, of_words, starts);
  Values vectors;
  for (const std::int64_t field : pattern.fields) {
    Value* word = words[(field - low) / word_bytes];
    vectors.push_back(builder.CreateTrunc(builder.CreateLShr(word, (field - low) % word_bytes * 8),
                                          lanes.vector_type(pattern.element)));
  }
  return vectors;
}

// Where records overlap, the order of the stores would matter.
bool has_separate_records(const Pattern& pattern) {
  const std::int64_t bytes = std::ssize(pattern.fields) * pattern.element_bytes;
  for (unsigned lane = 1; lane < pattern.shape.width; ++lane) {
    const std::int64_t step = pattern.shape.from_leader(lane) - pattern.shape.from_leader(lane - 1);
    if (lane % pattern.shape.segment != 0 && step < bytes) return false;
  }
  return true;
}

}  // namespace

Values load_records(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases) {
  if (pattern.element_bytes == word_bytes && fills_units(pattern, block_bytes)) {
    return load_transposed(lanes, pattern, bases);
  }
  if (pattern.element_bytes < word_bytes && fills_units(pattern, word_bytes)) {
    return load_unpacked(lanes, pattern, bases);
  }
  return {};
}

bool store_records(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases,
                   llvm::ArrayRef<Value*> vectors) {
  if (pattern.element_bytes != word_bytes || !fills_units(pattern, block_bytes) ||
      !has_separate_records(pattern)) {
    return false;
  }
  llvm::IRBuilder<>& builder = lanes.builder;
  const auto slice = [&](Value* vector, unsigned first, unsigned count) {
    return builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, count, 0));
  };
  for_each_tile(lanes, pattern, bases, [&](const Tile& tile, unsigned length) {
    Quad columns{};
    for (unsigned word = 0; word < 4; ++word) {
      columns[word] = slice(vectors[tile.field(word)], tile.first_lane, length);
    }
    const Quad rows = transpose(builder, columns, length);
    for (unsigned lane = 0; lane < length; ++lane) {
      Value* block = slice(rows[lane % 4], lane / 4 * 4, 4);
      builder.CreateAlignedStore(block, tile.address(builder, lane), llvm::Align(1));
    }
  });
  return true;
}

}  // namespace crosswarp::cpu
