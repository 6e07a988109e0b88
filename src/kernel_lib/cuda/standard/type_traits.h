// <type_traits>
#pragma once

#include <cuda/device/basics.h>

namespace std {

using nullptr_t = decltype(nullptr);

template <class Type, Type constant>
struct integral_constant {
  using type = integral_constant;
  using value_type = Type;
  static constexpr value_type value = constant;
  constexpr value_type operator()() const { return value; }
  constexpr operator value_type() const { return value; }
};
template <bool truth>
using bool_constant = integral_constant<bool, truth>;
using false_type = bool_constant<false>;
using true_type = bool_constant<true>;

template <bool truth, class Result = void>
struct enable_if : __cw::enable<truth, Result> {};
template <bool truth, class Result = void>
using enable_if_t = __cw::enable_if<truth, Result>;
template <bool truth, class IfTrue, class IfFalse>
struct conditional : __cw::pick<truth, IfTrue, IfFalse> {};
template <bool truth, class IfTrue, class IfFalse>
using conditional_t = __cw::either<truth, IfTrue, IfFalse>;
template <class...>
using void_t = void;
template <class Type>
__add_rvalue_reference(Type) declval() noexcept;

#define __CW_CHANGE_AS(name, result) \
  template <class Type>              \
  struct name {                      \
    using type = result;             \
  };                                 \
  template <class Type>              \
  using name##_t = typename name<Type>::type;
#define __CW_CHANGE(name) __CW_CHANGE_AS(name, __##name(Type))
__CW_CHANGE_AS(type_identity, Type)
__CW_CHANGE_AS(add_const, const Type)
__CW_CHANGE_AS(add_volatile, volatile Type)
__CW_CHANGE_AS(add_cv, const volatile Type)
__CW_CHANGE_AS(remove_reference, __remove_reference_t(Type))
__CW_CHANGE(add_lvalue_reference)
__CW_CHANGE(add_rvalue_reference)
__CW_CHANGE(add_pointer)
__CW_CHANGE(decay)
__CW_CHANGE(make_signed)
__CW_CHANGE(make_unsigned)
__CW_CHANGE(remove_all_extents)
__CW_CHANGE(remove_const)
__CW_CHANGE(remove_cv)
__CW_CHANGE(remove_cvref)
__CW_CHANGE(remove_extent)
__CW_CHANGE(remove_pointer)
__CW_CHANGE(remove_volatile)
__CW_CHANGE(underlying_type)

#define __CW_VALUE(name, Result, parameters, arguments, ...) \
  template <__CW_LIST parameters>                            \
  struct name : integral_constant<Result, (__VA_ARGS__)> {}; \
  template <__CW_LIST parameters>                            \
  inline constexpr Result name##_v = name<__CW_LIST arguments>::value;
#define __CW_LIST(...) __VA_ARGS__
#define __CW_IS_AS(name, ...) __CW_VALUE(is_##name, bool, (class Type), (Type), __VA_ARGS__)
#define __CW_IS(name) __CW_IS_AS(name, __is_##name(Type))
#define __CW_RELATION(name) \
  __CW_VALUE(is_##name, bool, (class One, class Other), (One, Other), __is_##name(One, Other))
// clang-format off
__CW_IS(abstract) __CW_IS(aggregate) __CW_IS(arithmetic) __CW_IS(array) __CW_IS(class)
__CW_IS(compound) __CW_IS(const) __CW_IS(destructible) __CW_IS(empty) __CW_IS(enum) __CW_IS(final)
__CW_IS(floating_point) __CW_IS(function) __CW_IS(fundamental) __CW_IS(integral)
__CW_IS(lvalue_reference) __CW_IS(member_pointer) __CW_IS(object) __CW_IS(pod) __CW_IS(pointer)
__CW_IS(polymorphic) __CW_IS(reference) __CW_IS(rvalue_reference) __CW_IS(scalar) __CW_IS(signed)
__CW_IS(standard_layout) __CW_IS(trivial) __CW_IS(trivially_copyable)
__CW_IS(trivially_destructible) __CW_IS(union) __CW_IS(unsigned) __CW_IS(void) __CW_IS(volatile)
__CW_IS_AS(null_pointer, __is_same(__remove_cv(Type), nullptr_t))
__CW_IS_AS(default_constructible, __is_constructible(Type))
__CW_IS_AS(copy_constructible, __is_constructible(Type, const Type&))
__CW_IS_AS(move_constructible, __is_constructible(Type, Type&&))
__CW_IS_AS(copy_assignable, __is_assignable(Type&, const Type&))
__CW_RELATION(assignable) __CW_RELATION(base_of) __CW_RELATION(convertible) __CW_RELATION(same)
__CW_VALUE(is_constructible, bool, (class... Types), (Types...), __is_constructible(Types...))
__CW_VALUE(conjunction, bool, (class... Tests), (Tests...), (bool(Tests::value) && ...))
__CW_VALUE(disjunction, bool, (class... Tests), (Tests...), (bool(Tests::value) || ...))
__CW_VALUE(negation, bool, (class Test), (Test), !Test::value)
__CW_VALUE(alignment_of, size_t, (class Type), (Type), alignof(Type))
__CW_VALUE(rank, size_t, (class Type), (Type), __array_rank(Type))
__CW_VALUE(extent, size_t, (class Type, unsigned axis = 0), (Type, axis), __array_extent(Type, axis))
// clang-format on

#undef __CW_RELATION
#undef __CW_IS
#undef __CW_IS_AS
#undef __CW_LIST
#undef __CW_VALUE
#undef __CW_CHANGE
#undef __CW_CHANGE_AS

                                                                template <class... Types>
                                                                struct common_type {
};
template <class Only>
struct common_type<Only> : decay<Only> {};
template <class First, class Second, class... Rest>
struct common_type<First, Second, Rest...>
    : common_type<decltype(true ? declval<First>() : declval<Second>()), Rest...> {};
template <class... Types>
using common_type_t = typename common_type<Types...>::type;

template <class Function, class... Arguments>
using invoke_result_t = decltype(declval<Function>()(declval<Arguments>()...));
template <class Function, class... Arguments>
struct invoke_result : type_identity<invoke_result_t<Function, Arguments...>> {};

template <size_t bytes, size_t alignment = 16>
struct aligned_storage {
  struct alignas(alignment) type {
    unsigned char __bytes[bytes];
  };
};
template <size_t bytes, size_t alignment = 16>
using aligned_storage_t = typename aligned_storage<bytes, alignment>::type;

constexpr bool is_constant_evaluated() { return __builtin_is_constant_evaluated(); }

template <class Type>
concept integral = is_integral_v<Type>;
template <class Type>
concept floating_point = is_floating_point_v<Type>;
template <class One, class Other>
concept same_as = is_same_v<One, Other>;

}  // namespace std
