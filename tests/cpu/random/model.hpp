// Random kernels. Each piece has its text and, beside it, what that text means. The meaning is
// plain C++ over a list of threads, and shares nothing with the compiler. No kernel has a race.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cpu/random/dice.hpp"
#include "cpu/random/elements.hpp"

namespace crosswarp::test {

inline constexpr Word variable_count = 6;
inline constexpr Word own_words = 24;
inline constexpr Word spare_words = 12;
inline constexpr Word tile_words = 96;
inline constexpr Word bin_count = 37;
inline constexpr Word ticket_count = 5;
inline constexpr Word max_depth = 4;

/// The members have the names that they have in frame.inc.
struct Thread {
  std::array<Word, 3> local{}, group{}, global{}, size{};
  Word id = 0;     ///< Unique in the launch.
  Word index = 0;  ///< Unique in the group.
  std::array<Word, variable_count> variables{};
  std::array<Word, max_depth> counters{};
  std::array<Word, own_words> own{};
  std::array<Word, spare_words> spare{};
  std::uint64_t wide = 0;
  std::uint16_t narrow = 0;
  float real = 0;
  std::array<Word, 4> quad{};
  std::span<const Word> cursor;  ///< Up to its array's end.
};

struct Memory {
  Word parameter = 0;
  Word threads = 0;
  Word group_threads = 0;
  Word group_number = 0;
  std::vector<Word> input, other, results, bins, tickets, tile, counts;
  std::array<Bytes, 2> owned;
  Bytes streamed, shared;
  bool wrote_out_of_range = false;
};

using Threads = std::vector<Thread*>;

struct Expression {
  std::string text;
  std::function<Word(const Thread&, const Memory&)> value;
};

/// The threads of one group as they pass through a loop's body. Those that return are dropped.
struct Flow {
  Threads active, broke, continued;
};

struct Statement {
  std::string text;
  std::function<void(Flow&, Memory&)> run;
};

/// How the elements of a buffer are dealt to the threads, `slots` to each.
struct Ownership {
  enum class Order : std::uint8_t { rows, chunks, reversed, swapped_pairs };

  const Element* element = nullptr;
  Order order = Order::rows;
  Word slots = 1;
  bool slots_are_constant = true;
  Word missing = 0;  ///< Elements that the buffer lacks at its end. Then it is only written.
};

/// How a loop deals a long buffer's elements to the threads.
enum class Streaming : std::uint8_t { grid_stride, chunk_for_each_thread, row_for_each_group };

enum class Accumulation : std::uint8_t { add, min, signed_max, bit_or, bit_xor, real_add, swap };

/// What holds for a whole kernel.
struct Plan {
  bool is_cuda = false;
  bool uses_groups = false;
  bool uses_warps = false;
  bool strays = false;  ///< Some accesses are out of range.
  Word pieces = 0;      ///< Once it has this many, the kernel is brought to an end.
  Word parameter = 0;
  std::array<const Element*, 2> elements{};  ///< For reads.
  std::array<Ownership, 2> owned{};
  Streaming streaming = Streaming::grid_stride;
  const Element* streamed = nullptr;
  Word stream_size = 0;
  Word chunk = 0;  ///< For each thread, or each group.
  bool chunk_is_constant = true;
  const Element* shared = nullptr;
  Word shared_stride = 1;
  Accumulation accumulation = Accumulation::add;
  std::array<Word, 16> weights{};  ///< Most kernels do without most kinds of statement.
};

/// What a piece of code may use, given where it is.
struct Scope {
  const Plan* plan = nullptr;
  Word depth = 0;
  Word loops = 0;
  Word uniform_loops = 0;  ///< The outermost loops, whose counters the whole group shares.
  bool is_uniform = true;  ///< The whole group is here, except for threads that have returned.
  bool may_break = false;
  bool is_streaming = false;
};

struct Operator {
  const char* format;
  Word (*apply)(Word, Word);
};

// expressions.cpp
Expression combine(const Operator& op, const Expression& a, const Expression& b);
Expression constant(Word value);
Expression counter(Word loop);
Expression thread_id();
/// `value`, in words that the compiler cannot fold.
Expression opaque(Word value, const Plan& plan);
Expression remainder(const Expression& a, const Expression& b);
Expression random_position(Dice& dice, const Scope& scope);
Expression random_value(Dice& dice, const Scope& scope, Word depth);
Expression random_condition(Dice& dice, const Scope& scope, Word depth);
/// The same for every thread of a group.
Expression random_uniform(Dice& dice, const Scope& scope);

// reads.cpp
Expression random_read(Dice& dice, const Scope& scope, Word depth);

// writes.cpp
Statement assignment(Dice& dice, const Scope& scope);
Statement typed_assignment(Dice& dice, const Scope& scope);
Statement private_write(Dice& dice, const Scope& scope);
Statement cursor_move(Dice& dice, const Scope& scope);
Statement owned_access(Dice& dice, const Scope& scope);
Statement streamed_access(Dice& dice, const Scope& scope, Word loop);
Statement neighbour_read(Dice& dice, const Scope& scope);
Statement device_atomic(Dice& dice, const Scope& scope);

// cooperation.cpp
Statement warp_statement(Dice& dice, const Scope& scope);
Statement group_atomic(Dice& dice, const Scope& scope);
Statement exchange(Dice& dice, const Scope& scope);
Statement group_collective(Dice& dice, const Scope& scope);

// statements.cpp
Statement sequence(const Statement& a, const Statement& b);
Statement for_each_thread(std::string text, const std::function<void(Thread&, Memory&)>& action);
/// Leaves active the threads for which `test` is not zero, and returns the rest.
Threads keep(Flow& flow, const Memory& memory, const Expression& test);
Statement random_block(Dice& dice, const Scope& scope, Word statements);

}  // namespace crosswarp::test
