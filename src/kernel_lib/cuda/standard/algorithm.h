// The parts of <algorithm> and <numeric> that kernels use.
#pragma once

#include <cuda/standard/functional.h>

namespace std {

template <class Value, class Less = less<>>
constexpr const Value& min(const Value& a, const Value& b, Less is_less = {}) {
  return is_less(b, a) ? b : a;
}
template <class Value, class Less = less<>>
constexpr const Value& max(const Value& a, const Value& b, Less is_less = {}) {
  return is_less(a, b) ? b : a;
}
template <class Value>
constexpr const Value& clamp(const Value& value, const Value& low, const Value& high) {
  return value < low ? low : high < value ? high : value;
}

template <class Iterator, class Less = less<>>
constexpr Iterator min_element(Iterator first, Iterator last, Less is_less = {}) {
  Iterator best = first;
  for (; first != last; ++first) best = is_less(*first, *best) ? first : best;
  return best;
}
template <class Iterator, class Less = less<>>
constexpr Iterator max_element(Iterator first, Iterator last, Less is_less = {}) {
  return std::min_element(first, last, [&](auto& a, auto& b) { return is_less(b, a); });
}
template <class Value>
constexpr Value min(initializer_list<Value> values) {
  return *std::min_element(values.begin(), values.end());
}
template <class Value>
constexpr Value max(initializer_list<Value> values) {
  return *std::max_element(values.begin(), values.end());
}

template <class Iterator, class Value>
constexpr void fill(Iterator first, Iterator last, const Value& value) {
  for (; first != last; ++first) *first = value;
}
template <class From, class To>
constexpr To copy(From first, From last, To target) {
  for (; first != last; ++first, ++target) *target = *first;
  return target;
}
template <class Iterator, class Value, class Combine = plus<>>
constexpr Value accumulate(Iterator first, Iterator last, Value total, Combine combine = {}) {
  for (; first != last; ++first) total = combine(total, *first);
  return total;
}

template <class Iterator, class Test>
constexpr Iterator partition_point(Iterator first, Iterator last, Test holds) {
  while (first != last) {
    const Iterator middle = first + (last - first) / 2;
    if (holds(*middle)) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}
template <class Iterator, class Value, class Less = less<>>
constexpr Iterator lower_bound(Iterator first, Iterator last, const Value& value,
                               Less is_less = {}) {
  return std::partition_point(first, last, [&](auto& each) { return is_less(each, value); });
}
template <class Iterator, class Value, class Less = less<>>
constexpr Iterator upper_bound(Iterator first, Iterator last, const Value& value,
                               Less is_less = {}) {
  return std::partition_point(first, last, [&](auto& each) { return !is_less(value, each); });
}

}  // namespace std
