// <tuple>
#pragma once

#include <cuda/standard/utility.h>

namespace std {

template <size_t index, class Type>
struct __cw_slot {
  Type __value;
};
template <class Indices, class... Types>
struct __cw_slots;
template <size_t... indices, class... Types>
struct __cw_slots<index_sequence<indices...>, Types...> : __cw_slot<indices, Types>... {
  template <class... Others>
  constexpr void __assign(const __cw_slots<index_sequence<indices...>, Others...>& other) {
    ((__cw_slot<indices, Types>::__value =
          static_cast<const __cw_slot<indices, Others>&>(other).__value),
     ...);
  }
};

template <class... Types>
struct tuple : __cw_slots<index_sequence_for<Types...>, Types...> {
  using __slots = __cw_slots<index_sequence_for<Types...>, Types...>;

  constexpr tuple() : __slots{} {}
  constexpr tuple(const Types&... values)
    requires(sizeof...(Types) > 0)
      : __slots{{values}...} {}

  template <class... Others>
  constexpr tuple& operator=(const tuple<Others...>& other) {
    this->__assign(other);
    return *this;
  }
  template <class First, class Second>
  constexpr tuple& operator=(const pair<First, Second>& other) {
    return *this = tuple<First, Second>(other.first, other.second);
  }
};

template <class... Types>
constexpr tuple<Types...> make_tuple(Types... values) {
  return {values...};
}
template <class... Types>
constexpr tuple<Types&...> tie(Types&... places) {
  return {places...};
}

template <size_t index, class Type>
constexpr Type& get(__cw_slot<index, Type>& slot) {
  return slot.__value;
}
template <size_t index, class Type>
constexpr const Type& get(const __cw_slot<index, Type>& slot) {
  return slot.__value;
}
template <size_t index, class Type>
constexpr Type&& get(__cw_slot<index, Type>&& slot) {
  return static_cast<Type&&>(slot.__value);
}
template <size_t index, class Pair, class = typename remove_cvref_t<Pair>::second_type>
constexpr auto& get(Pair&& both) {
  if constexpr (index == 0) {
    return both.first;
  } else {
    return both.second;
  }
}

template <class Tuple>
struct tuple_size;
template <class... Types>
struct tuple_size<tuple<Types...>> : integral_constant<size_t, sizeof...(Types)> {};
template <class... Types>
struct tuple_size<const tuple<Types...>> : tuple_size<tuple<Types...>> {};
template <class Tuple>
inline constexpr size_t tuple_size_v = tuple_size<Tuple>::value;

template <size_t index, class Tuple>
struct tuple_element;
template <size_t index, class... Types>
struct tuple_element<index, tuple<Types...>> : type_identity<__type_pack_element<index, Types...>> {
};
template <size_t index, class Tuple>
struct tuple_element<index, const Tuple> : add_const<typename tuple_element<index, Tuple>::type> {};
template <size_t index, class Tuple>
using tuple_element_t = typename tuple_element<index, Tuple>::type;

}  // namespace std
