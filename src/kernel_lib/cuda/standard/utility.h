// <utility>
#pragma once

#include <cuda/standard/type_traits.h>
#include <types/initializer_list.h>

namespace std {

template <class Type>
constexpr remove_reference_t<Type>&& move(Type&& value) noexcept {
  return static_cast<remove_reference_t<Type>&&>(value);
}
template <class Type>
constexpr Type&& forward(remove_reference_t<Type>& value) noexcept {
  return static_cast<Type&&>(value);
}
template <class Type>
constexpr Type* addressof(Type& value) noexcept {
  return __builtin_addressof(value);
}
template <class Type, class New = Type>
constexpr Type exchange(Type& place, New&& value) {
  Type old = std::move(place);
  place = std::forward<New>(value);
  return old;
}
template <class Type>
constexpr void swap(Type& a, Type& b) {
  b = std::exchange(a, std::move(b));
}

template <class Integer, Integer... values>
struct integer_sequence {
  using value_type = Integer;
  static constexpr size_t size() { return sizeof...(values); }
};
template <size_t... values>
using index_sequence = integer_sequence<size_t, values...>;
template <class Integer, Integer count>
using make_integer_sequence = __make_integer_seq<integer_sequence, Integer, count>;
template <size_t count>
using make_index_sequence = make_integer_sequence<size_t, count>;
template <class... Types>
using index_sequence_for = make_index_sequence<sizeof...(Types)>;

template <class First, class Second>
struct pair {
  using first_type = First;
  using second_type = Second;

  constexpr pair() : first(), second() {}
  constexpr pair(const First& a, const Second& b) : first(a), second(b) {}
  template <class A, class B>
  constexpr pair(const pair<A, B>& other) : first(other.first), second(other.second) {}

  friend constexpr bool operator==(const pair& a, const pair& b) {
    return a.first == b.first && a.second == b.second;
  }
  friend constexpr bool operator<(const pair& a, const pair& b) {
    return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
  }
  friend constexpr bool operator>(const pair& a, const pair& b) { return b < a; }

  First first;
  Second second;
};
template <class First, class Second>
constexpr pair<First, Second> make_pair(First a, Second b) {
  return {a, b};
}

}  // namespace std
