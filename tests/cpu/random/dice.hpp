#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <set>
#include <utility>

namespace crosswarp::test {

using Word = std::uint32_t;

/// The choices that make one kernel. Its statements and expressions are numbered as they are made,
/// and leaving some out changes no other choice, which is how a kernel is shrunk.
class Dice {
 public:
  explicit Dice(Word seed, std::set<Word> left_out = {})
      : engine_(seed), left_out_(std::move(left_out)) {}

  Word word() { return static_cast<Word>(engine_()); }
  Word below(Word limit) { return word() % limit; }
  bool one_in(Word chances) { return below(chances) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<Word>(choices.size()))];
  }

  bool keeps_next_piece() { return !left_out_.contains(pieces_++); }
  Word pieces() const { return pieces_; }

 private:
  std::mt19937 engine_;
  std::set<Word> left_out_;
  Word pieces_ = 0;
};

}  // namespace crosswarp::test
