#include "compiler/cpu/widen/records.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/cpu/prepare/addresses.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

constexpr std::int64_t word_bytes = 4;
constexpr std::int64_t block_bytes = 16;

std::int64_t record_bytes(const Pattern& pattern) {
  return std::ssize(pattern.fields) * pattern.element_bytes;
}

// Whether the fields are neighbours, each once, that fill a whole number of `unit`s.
bool fills_units(const Pattern& pattern, std::int64_t unit) {
  llvm::SmallVector<std::int64_t, 16> sorted(pattern.fields);
  llvm::sort(sorted);
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] - sorted[i - 1] != pattern.element_bytes) return false;
  }
  return record_bytes(pattern) % unit == 0;
}

// Whether each block's worth of lanes has its `bytes` side by side.
bool fills_blocks(const Shape& shape, std::int64_t bytes, std::int64_t block = block_bytes) {
  const unsigned together = block / bytes;
  return shape.segment >= together && llvm::all_of(llvm::seq(shape.width), [&](unsigned lane) {
           return lane % together == 0 || shape.offsets[lane] - shape.offsets[lane - 1] == bytes;
         });
}

// CPUs with registers this wide can pick any words from two of them.
bool fills_wide_registers(const Lanes& lanes, const Pattern& pattern) {
  const std::int64_t bytes = record_bytes(pattern);
  return lanes.unit.bytes >= 64 && lanes.width * word_bytes >= lanes.unit.bytes &&
         bytes < lanes.unit.bytes && llvm::isPowerOf2_64(bytes) &&
         fills_blocks(pattern.shape, bytes, lanes.unit.bytes);
}

// Moves records by way of 16-byte blocks, within which every CPU can interleave two registers.
// That turns each element's index one bit round, so enough rounds swap its lane and its field.
class Transposer {
 public:
  Transposer(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases)
      : lanes_(lanes),
        builder_(lanes.builder),
        pattern_(pattern),
        bases_(bases),
        block_bytes_(pattern.element_bytes == word_bytes && fills_wide_registers(lanes, pattern)
                         ? lanes.unit.bytes
                         : block_bytes),
        block_(block_bytes_ / pattern.element_bytes),
        registers_(std::min<unsigned>(block_, pattern.fields.size())),
        length_(std::min<unsigned>(lanes.width, lanes.unit.bytes / pattern.element_bytes)) {}

  /// Narrow integers are better taken from words, as they are about to be widened.
  static bool suits(const Pattern& pattern) {
    if (pattern.element_bytes != word_bytes && !pattern.holds_halves) return false;
    return fills_units(pattern, block_bytes) ||
           (pattern.holds_halves && fills_units(pattern, word_bytes) &&
            block_bytes % record_bytes(pattern) == 0 && pattern.shape.segment >= 8 &&
            pattern.shape.has_stride(record_bytes(pattern)));
  }

  Values load() {
    llvm::SmallVector<Values> parts(pattern_.fields.size());
    llvm::SmallVector<Values> tiles;
    for_each_tile([&](unsigned first, std::int64_t start) {
      Values rows;
      for (unsigned row = 0; row < registers_; ++row) {
        Values blocks;
        for (unsigned lane = first; lane < first + length_; lane += block_) {
          blocks.push_back(load_block(lane + row * block_ / registers_, start));
        }
        rows.push_back(concatenate(builder_, blocks));
      }
      tiles.push_back(rows);
      for (const auto& [index, column] : llvm::enumerate(
               block_bytes_ == block_bytes ? interleaved(rows, block_) : separated(rows))) {
        parts[field(start, index)].push_back(column);
      }
    });
    Values vectors;
    for (const Values& part : parts) vectors.push_back(concatenate(builder_, part));
    const Values columns = in_order(vectors);
    lanes_.transposed[columns.front()] = {columns, tiles, block_bytes_};
    return vectors;
  }

  void store(llvm::ArrayRef<Value*> vectors) {
    const auto slice = [&](Value* vector, unsigned first, unsigned count) {
      return builder_.CreateShuffleVector(vector, llvm::createSequentialMask(first, count, 0));
    };
    const Values ordered = in_order(vectors);
    const Lanes::Transposed source = lanes_.transposed.lookup(ordered.front());
    std::size_t tile = 0;
    for_each_tile([&](unsigned first, std::int64_t start) {
      Values columns;
      for (unsigned index = 0; index < registers_; ++index) {
        columns.push_back(slice(vectors[field(start, index)], first, length_));
      }
      const Values rows = source.columns == ordered && source.block_bytes == block_bytes_
                              ? source.tiles[tile++]
                              : interleaved(columns, registers_);
      for (unsigned lane = 0; lane < length_; lane += block_) {
        for (unsigned row = 0; row < registers_; ++row) {
          builder_.CreateAlignedStore(slice(rows[row], lane, block_),
                                      address(first + lane + row * block_ / registers_, start),
                                      llvm::Align(1));
        }
      }
    });
  }

 private:
  void for_each_tile(llvm::function_ref<void(unsigned first_lane, std::int64_t start)> visit) {
    const auto [low, high] = std::ranges::minmax(pattern_.fields);
    for (unsigned first = 0; first < lanes_.width; first += length_) {
      for (std::int64_t start = low; start <= high; start += block_bytes_) visit(first, start);
    }
  }

  Value* load_block(unsigned first_lane, std::int64_t start) {
    const bool is_whole =
        fills_blocks(pattern_.shape, registers_ * pattern_.element_bytes, block_bytes_);
    const unsigned length = is_whole ? block_ : registers_;
    Values pieces;
    for (unsigned lane = first_lane; pieces.size() * length < block_; ++lane) {
      pieces.push_back(
          builder_.CreateAlignedLoad(llvm::FixedVectorType::get(pattern_.element, length),
                                     address(lane, start), llvm::Align(1)));
    }
    return concatenate(builder_, pieces);
  }

  Value* address(unsigned lane, std::int64_t start) {
    return create_address(builder_, {.root = bases_[lane / pattern_.shape.segment],
                                     .constant = pattern_.shape.from_leader(lane) + start});
  }

  Values in_order(llvm::ArrayRef<Value*> vectors) const {
    Values ordered;
    for (std::size_t index = 0; index < vectors.size(); ++index) {
      ordered.push_back(vectors[field(std::ranges::min(pattern_.fields), index)]);
    }
    return ordered;
  }

  std::size_t field(std::int64_t start, std::size_t index) const {
    return llvm::find(pattern_.fields, start + index * pattern_.element_bytes) -
           pattern_.fields.begin();
  }

  // Each round doubles the distance between elements that were neighbours, up to `factor`.
  Values interleaved(Values rows, unsigned factor) {
    for (unsigned round = 1; round < factor && registers_ > 1; round *= 2) {
      Values next;
      for (unsigned row = 0; row < registers_; ++row) {
        llvm::SmallVector<int, warp_size> sources;
        for (unsigned at = 0; at < length_; ++at) {
          const unsigned in_block = (row % 2 * block_ + at % block_) / 2;
          sources.push_back(static_cast<int>(at - at % block_ + in_block + at % 2 * length_));
        }
        next.push_back(
            builder_.CreateShuffleVector(rows[row / 2], rows[(row + registers_) / 2], sources));
      }
      rows = next;
    }
    return rows;
  }

  // The reverse, which takes fewer rounds if a block is a whole register.
  Values separated(Values rows) {
    for (unsigned round = 1; round < registers_; round *= 2) {
      Values next;
      for (unsigned row = 0; row < registers_; ++row) {
        const unsigned pair = 2 * row % registers_;
        next.push_back(builder_.CreateShuffleVector(
            rows[pair], rows[pair + 1], llvm::createStrideMask(2 * row / registers_, 2, length_)));
      }
      rows = next;
    }
    return rows;
  }

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  const Pattern& pattern_;
  llvm::ArrayRef<Value*> bases_;
  std::int64_t block_bytes_;
  unsigned block_;      ///< Elements in a block.
  unsigned registers_;  ///< In a tile.
  unsigned length_;     ///< Lanes in a tile.
};

// Records of narrow fields, seen as records of 32-bit words.
struct Words {
  Words(Lanes& lanes, const Pattern& narrow, llvm::ArrayRef<Value*> narrow_bases)
      : low(std::ranges::min(narrow.fields)) {
    for (std::int64_t at = 0; at < record_bytes(narrow); at += word_bytes) fields.push_back(at);
    pattern = {narrow.shape, fields, lanes.builder.getInt32Ty(), word_bytes};
    for (Value* base : narrow_bases) {
      bases.push_back(create_address(lanes.builder, {.root = base, .constant = low}));
    }
  }

  static bool suit(const Pattern& narrow) {
    return narrow.element_bytes < word_bytes && fills_units(narrow, word_bytes);
  }

  std::size_t word_of(std::int64_t field) const { return (field - low) / word_bytes; }
  std::int64_t byte_of(std::int64_t field) const { return (field - low) % word_bytes; }

  std::int64_t low;
  llvm::SmallVector<std::int64_t> fields;
  Pattern pattern;
  Values bases;
};

bool are_halves_quicker_as_words(const Lanes& lanes, const Pattern& pattern) {
  return pattern.holds_halves && Words::suit(pattern) && fills_wide_registers(lanes, pattern);
}

Value* field_in(Lanes& lanes, Value* words, std::int64_t byte, llvm::Type* element) {
  llvm::IRBuilder<>& builder = lanes.builder;
  return builder.CreateTruncOrBitCast(builder.CreateLShr(words, byte * 8),
                                      lanes.vector_type(element));
}

Values load_as_words(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases) {
  const Words words(lanes, pattern, bases);
  if (!is_worth_loading(words.pattern, lanes.unit)) return {};
  const Values loaded = load_pattern(lanes, words.pattern, words.bases);
  Values vectors;
  for (const std::int64_t field : pattern.fields) {
    vectors.push_back(
        field_in(lanes, loaded[words.word_of(field)], words.byte_of(field), pattern.element));
  }
  return vectors;
}

// Pieces of a record, of 4, 8 or 16 bytes, that cover its fields and do not reach beyond them.
llvm::SmallVector<Span> chunks_of(const Pattern& pattern) {
  llvm::SmallVector<std::int64_t, 16> fields(pattern.fields);
  llvm::sort(fields);
  const std::int64_t end = fields.back() + pattern.element_bytes;
  const auto longest =
      std::min<std::int64_t>(block_bytes, std::bit_floor<std::uint64_t>(end - fields.front()));
  const bool are_aligned = llvm::all_of(fields, [&](std::int64_t field) {
    return (field - fields.front()) % pattern.element_bytes == 0;
  });
  if (pattern.element_bytes > word_bytes || longest < word_bytes || !are_aligned) return {};
  llvm::SmallVector<Span> chunks;
  for (const auto* first = fields.begin(); first != fields.end();) {
    const auto* next = std::lower_bound(first, std::as_const(fields).end(), *first + longest);
    const auto bytes = std::max<std::int64_t>(
        word_bytes, std::bit_ceil<std::uint64_t>(next[-1] + pattern.element_bytes - *first));
    chunks.push_back({std::min(*first, end - bytes), bytes});
    first = next;
  }
  return chunks;
}

Values load_chunks(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases,
                   llvm::ArrayRef<Span> chunks) {
  Values vectors(pattern.fields.size());
  for (const Span& chunk : chunks) {
    llvm::SmallVector<std::int64_t, 4> starts;
    for (std::int64_t at = 0; at < chunk.bytes; at += word_bytes)
      starts.push_back(chunk.start + at);
    const Pattern of_words{pattern.shape, starts, lanes.builder.getInt32Ty(), word_bytes};
    const Values words = Transposer(lanes, of_words, bases).load();
    for (auto [field, vector] : llvm::zip(pattern.fields, vectors)) {
      const std::int64_t at = field - chunk.start;
      if (vector || at < 0 || at >= chunk.bytes) continue;
      vector = field_in(lanes, words[at / word_bytes], at % word_bytes, pattern.element);
    }
  }
  return vectors;
}

// Where records overlap, the order of the stores would matter.
bool has_separate_records(const Pattern& pattern) {
  for (unsigned lane = 1; lane < pattern.shape.width; ++lane) {
    const std::int64_t step = pattern.shape.from_leader(lane) - pattern.shape.from_leader(lane - 1);
    if (lane % pattern.shape.segment != 0 && step < record_bytes(pattern)) return false;
  }
  return true;
}

}  // namespace

bool has_records(const Pattern& pattern, bool to_load) {
  if (pattern.fields.size() < 2) return false;
  if (to_load) {
    const std::size_t chunks = chunks_of(pattern).size();
    return chunks != 0 && chunks < pattern.fields.size();
  }
  return pattern.element_bytes <= word_bytes && fills_units(pattern, block_bytes);
}

Values load_records(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases) {
  if (are_halves_quicker_as_words(lanes, pattern)) {
    if (Values vectors = load_as_words(lanes, pattern, bases); !vectors.empty()) return vectors;
  }
  if (Transposer::suits(pattern)) return Transposer(lanes, pattern, bases).load();
  if (!has_records(pattern, true)) return {};
  const auto chunks = chunks_of(pattern);
  const bool are_whole = llvm::all_of(
      chunks, [&](const Span& chunk) { return fills_blocks(pattern.shape, chunk.bytes); });
  if (!are_whole && Words::suit(pattern)) {
    if (Values vectors = load_as_words(lanes, pattern, bases); !vectors.empty()) return vectors;
  }
  const bool beats_shuffles = pattern.fields.size() >= (are_whole ? 2 : 3) * chunks.size() &&
                              (are_whole || pattern.element_bytes < word_bytes);
  if (!beats_shuffles && is_worth_loading(pattern, lanes.unit)) return {};
  return load_chunks(lanes, pattern, bases, chunks);
}

bool store_records(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<Value*> bases,
                   llvm::ArrayRef<Value*> vectors) {
  if (!has_separate_records(pattern)) return false;
  if (Transposer::suits(pattern) && !are_halves_quicker_as_words(lanes, pattern)) {
    Transposer(lanes, pattern, bases).store(vectors);
    return true;
  }
  if (!Words::suit(pattern)) return false;
  const Words words(lanes, pattern, bases);
  if (!has_records(words.pattern, false) && !is_worth_storing(words.pattern)) return false;
  llvm::IRBuilder<>& builder = lanes.builder;
  llvm::Type* type = lanes.vector_type(builder.getInt32Ty());
  Values packed(words.fields.size(), llvm::Constant::getNullValue(type));
  for (const auto& [field, vector] : llvm::zip(pattern.fields, vectors)) {
    Value*& word = packed[words.word_of(field)];
    word = builder.CreateOr(
        builder.CreateShl(builder.CreateZExt(vector, type), words.byte_of(field) * 8), word);
  }
  store_pattern(lanes, words.pattern, words.bases, packed);
  return true;
}

}  // namespace crosswarp::cpu
