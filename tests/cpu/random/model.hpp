// Random kernels. Each piece has its Metal text and, beside it, what that text means. The meaning
// is plain C++ over a list of threads, and shares nothing with the compiler.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

namespace crosswarp::test {

using Word = std::uint32_t;

inline constexpr Word variable_count = 6;
inline constexpr Word private_size = 24;
inline constexpr Word input_size = 1 << 15;
inline constexpr Word output_slots = 16;  ///< For each thread. The last ones get its variables.
inline constexpr Word bin_count = 37;
inline constexpr Word max_depth = 4;

struct Thread {
  std::array<Word, 3> local{};
  std::array<Word, 3> group{};
  Word global_x = 0;
  Word id = 0;     ///< Unique in the launch.
  Word index = 0;  ///< Unique in the group.
  std::array<Word, variable_count> variables{};
  std::array<Word, max_depth> counters{};
  std::array<Word, private_size> array{};
};

struct Memory {
  Word parameter = 0;
  Word threads = 0;
  Word group_threads = 0;
  bool slots_are_rows = false;  ///< Whether a slot's threads are neighbours, or a thread's slots.
  std::vector<Word> input, output, bins, shared;

  Word& slot(const Thread& thread, Word index) {
    return output[slots_are_rows ? index * threads + thread.id : thread.id * output_slots + index];
  }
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

class Dice {
 public:
  explicit Dice(Word seed) : engine_(seed) {}

  Word word() { return static_cast<Word>(engine_()); }
  Word below(Word limit) { return word() % limit; }
  bool one_in(Word chances) { return below(chances) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<Word>(choices.size()))];
  }

 private:
  std::mt19937 engine_;
};

/// What a piece of code may use, given where it is.
struct Scope {
  bool uses_groups = false;
  bool uses_warps = false;
  Word depth = 0;
  Word loops = 0;
  Word uniform_loops = 0;  ///< The outermost loops, whose counters the whole group shares.
  bool is_uniform = true;  ///< The whole group is here, except for threads that have returned.
  bool may_break = false;
};

Expression random_value(Dice& dice, const Scope& scope, Word depth);
Expression random_condition(Dice& dice, const Scope& scope, Word depth);
/// The same for every thread of a group.
Expression random_uniform(Dice& dice, const Scope& scope);
Statement random_block(Dice& dice, const Scope& scope, Word statements);

}  // namespace crosswarp::test
