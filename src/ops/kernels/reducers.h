// The reductions. Each keeps a State, and has:
//   identity()            the state of no elements
//   of(value, position)   that of one
//   append(a, b)          for a short block; b is one element, which comes after a's
//   merge(a, b)           for any two states
//   result(state)
#pragma once

namespace cw {

template <class First, class Second>
struct Pair {
  First first;
  Second second;
};

template <class T>
T from_partner(T value, int mask) {
  if constexpr (sizeof(T) == 8) {
    return as_type<T>(metal::simd_shuffle_xor(as_type<uint2>(value), mask));
  } else {
    return metal::simd_shuffle_xor(value, mask);
  }
}

template <class First, class Second>
Pair<First, Second> from_partner(Pair<First, Second> pair, int mask) {
  return {from_partner(pair.first, mask), from_partner(pair.second, mask)};
}

/// A reduction whose state is one value, from an operation with `identity` and `merge`.
template <class T, class Operation>
struct Plain {
  using State = T;
  static T identity() { return Operation::identity(); }
  static T of(T value, Index) { return value; }
  static T append(T a, T b) { return Operation::merge(a, b); }
  static T merge(T a, T b) { return Operation::merge(a, b); }
  static T result(T state) { return state; }
};

template <class T>
struct Add {
  static T identity() { return 0; }
  static T merge(T a, T b) { return a + b; }
};
template <class T>
using IntegerSum = Plain<T, Add<T>>;

template <class T>
struct Multiply {
  static T identity() { return 1; }
  static T merge(T a, T b) { return a * b; }
};
template <class T>
using Product = Plain<T, Multiply<T>>;

/// A sum, and what its roundings have left out. Only the additions within a block lose anything.
template <class T>
struct Sum {
  using State = Pair<T, T>;
  static State identity() { return {0, 0}; }
  static State of(T value, Index) { return {value, 0}; }
  static State append(State a, State b) { return {a.first + b.first, 0}; }

  // Knuth's two-sum.
  static State merge(State a, State b) {
    const T sum = a.first + b.first;
    const T b_part = sum - a.first;
    return {sum, (a.first - (sum - b_part)) + (b.first - b_part) + (a.second + b.second)};
  }

  // Beside an infinity, what is left out is NaN.
  static T result(State state) {
    return state.second - state.second == T(0) ? state.first + state.second : state.first;
  }
};

/// The order of a minimum or a maximum, in which NaN comes first.
template <class T, bool IsMaximum>
struct Order {
  static T last() {
    if constexpr (is_integer<T>) {
      return IsMaximum ? metal::numeric_limits<T>::lowest() : metal::numeric_limits<T>::max();
    } else if constexpr (is_complex<T>) {
      return {Order<float, IsMaximum>::last(), Order<float, IsMaximum>::last()};
    } else {
      return IsMaximum ? -INFINITY : INFINITY;
    }
  }

  static bool is_before(T a, T b) { return !(IsMaximum ? a <= b : a >= b) & (b == b); }
};

template <class T, bool IsMaximum>
struct Extreme {
  static T identity() { return Order<T, IsMaximum>::last(); }
  static T merge(T a, T b) { return Order<T, IsMaximum>::is_before(b, a) ? b : a; }
};

template <class T, bool IsMaximum>
struct PlaceOfExtreme {
  using State = Pair<T, Index>;
  using By = Order<T, IsMaximum>;

  // It is only left standing if all elements tie with it, and then 0 is right.
  static State identity() { return {By::last(), 0}; }
  static State of(T value, Index position) { return {value, position}; }
  static State append(State a, State b) { return choose(By::is_before(b.first, a.first), b, a); }
  static State merge(State a, State b) {
    const bool wins_tie = !By::is_before(a.first, b.first) & (b.second < a.second);
    return choose(By::is_before(b.first, a.first) | wins_tie, b, a);
  }
  static Index result(State state) { return state.second; }

  static State choose(bool condition, State a, State b) {
    return {condition ? a.first : b.first, condition ? a.second : b.second};
  }
};

template <class T>
using Min = Plain<T, Extreme<T, false>>;
template <class T>
using Max = Plain<T, Extreme<T, true>>;
template <class T>
using ArgMin = PlaceOfExtreme<T, false>;
template <class T>
using ArgMax = PlaceOfExtreme<T, true>;

template <class T>
struct Or {
  static T identity() { return 0; }
  static T merge(T a, T b) { return a | b; }
};
template <class T>
using Any = Plain<T, Or<T>>;

template <class T>
struct And {
  static T identity() { return 1; }
  static T merge(T a, T b) { return a & b; }
};
template <class T>
using All = Plain<T, And<T>>;

}  // namespace cw
