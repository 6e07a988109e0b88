// Lifts a scalar function to Metal's vectors, and to calls that mix types.
//
// A lifted function is one variadic template. Every other overload is more specialised than that,
// so what a kernel or a library declares under the same name wins and never collides.
#pragma once

#include <metal_types>

namespace metal {

// The scalar or `vec` that an argument stands for, or void if it is no number.
template <class T>
auto __cw_operand() {
  using Shape = __cw_shape<T>;
  if constexpr (Shape::is_vector) {
    return vec<typename Shape::scalar, Shape::components>();
  } else if constexpr (__is_arithmetic(T)) {
    return T();
  } else if constexpr (requires(T value) { requires __is_arithmetic(decltype(+value)); }) {
    return decltype(+declval<T>())();
  }
}

// A scalar takes a vector's type, and an integer a float's. Two vectors must agree.
template <class A, class B>
auto __cw_join() {
  if constexpr (__is_same(A, B)) {
    return A();
  } else if constexpr (__is_floating_point(A) && __is_floating_point(B)) {
    return 0.0f;
  } else if constexpr (__is_arithmetic(A) && __is_arithmetic(B)) {
    return decltype(A() + B())();
  } else if constexpr (__is_arithmetic(A)) {
    return B();
  } else if constexpr (__is_arithmetic(B)) {
    return A();
  }
}

template <class... T>
struct __cw_joined {
  using type = void;
};
template <class T>
struct __cw_joined<T> {
  using type = T;
};
template <class A, class B, class... Rest>
struct __cw_joined<A, B, Rest...> : __cw_joined<decltype(__cw_join<A, B>()), Rest...> {};

template <class... Arguments>
using __cw_common = typename __cw_joined<decltype(__cw_operand<Arguments>())...>::type;

// Metal has no bfloat maths, so a bfloat argument gives a float. MLX's prelude turns this on.
template <class T>
inline constexpr bool __cw_has_own_maths = __is_same(T, half);

// The result of a floating-point function of a T, or void if there is none.
template <class T>
auto __cw_real_result() {
  if constexpr (__is_arithmetic(T) && !__cw_has_own_maths<T>) {
    return 0.0f;
  } else if constexpr (__is_floating_point(typename __cw_shape<T>::scalar)) {
    return T();
  }
}

template <class T>
  requires(!__is_void(T))
using __cw_unless_void = T;

// The result type for these arguments, of a function of floats, of integers, or of either.
template <class... Arguments>
using __cw_real = __cw_unless_void<decltype(__cw_real_result<__cw_common<Arguments...>>())>;
template <class... Arguments>
using __cw_integer =
    enable_if_t<__is_integral(typename __cw_shape<__cw_common<Arguments...>>::scalar),
                __cw_common<Arguments...>>;
template <class... Arguments>
using __cw_number =
    __cw_unless_void<conditional_t<__is_floating_point(__cw_common<Arguments...>),
                                   decltype(__cw_real_result<__cw_common<Arguments...>>()),
                                   __cw_common<Arguments...>>>;

// V with components of type T.
template <class V, class T>
using __cw_with = typename __cw_shape<V>::template with<T>;

// What arithmetic on a T is done in.
template <class T>
using __cw_working = conditional_t<__is_floating_point(T), float, T>;

template <int Index, class V>
constexpr auto __cw_component(V value) {
  if constexpr (__cw_shape<V>::is_vector) {
    return value[Index];
  } else {
    return value;
  }
}

template <class, int... Index>
struct __cw_indices {
  template <auto Function, int At, class... Arguments>
  static constexpr auto call(Arguments... arguments) {
    return Function(__cw_component<At>(arguments)...);
  }
  template <class Result, auto Function, class... Arguments>
  static constexpr Result map(Arguments... arguments) {
    return Result(__cw_scalar<Result>(call<Function, Index>(arguments...))...);
  }
};

// Calls Function for each component of Result. A scalar argument goes to every call.
template <class Result, auto Function, class... Arguments>
constexpr Result __cw_map(Arguments... arguments) {
  if constexpr (__cw_shape<Result>::is_vector) {
    using Indices = __make_integer_seq<__cw_indices, int, __cw_shape<Result>::components>;
    return Indices::template map<Result, Function>(arguments...);
  } else {
    return Result(Function(arguments...));
  }
}

}  // namespace metal

// Declares `name` for `arity` arguments, with a result of type `Result<arguments>`. The scalar
// function that follows may use T, the result's component type.
#define __CW_LIFT(Result, name, arity, ...)                               \
  template <class... A, class V = Result<A...>, class T = __cw_scalar<V>> \
    requires(sizeof...(A) == arity)                                       \
  constexpr V name(A... arguments) {                                      \
    return __cw_map<V, __VA_ARGS__>(arguments...);                        \
  }

// A plain overload wins over a kernel's own templates, as Metal's do, and is quicker to compile.
#define __CW_PLAIN_1(T, name, function) \
  constexpr T name(T x) { return function(x); }
#define __CW_PLAIN_2(T, name, function) \
  constexpr T name(T x, T y) { return function(x, y); }
#define __CW_PLAIN_3(T, name, function) \
  constexpr T name(T x, T y, T z) { return function(x, y, z); }

// A function of floats, for float, half, bfloat and their vectors.
#define __CW_REAL(name, arity, function) \
  __CW_PLAIN_##arity(float, name, function) __CW_LIFT(__cw_real, name, arity, function)

// The same for integers too, from a template over the working type.
#define __CW_NUMERIC(name, arity, function)                                                     \
  __CW_PLAIN_##arity(float, name, function<float>) __CW_PLAIN_##arity(int, name, function<int>) \
      __CW_PLAIN_##arity(uint, name, function<uint>)                                            \
          __CW_LIFT(__cw_number, name, arity, function<__cw_working<T>>)
