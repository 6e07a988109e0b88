// C++'s library. Functions take values and not references, so that one serves every address space.

//: std::byte
enum class byte : uchar {};

//: std::type_identity std::type_identity_t
template <class T>
struct type_identity {
  using type = T;
};
template <class T>
using type_identity_t = T;

//: std::decay std::decay_t std::remove_cvref std::remove_cvref_t
template <class T>
T by_value(T);
template <class T>
using decay_t = decltype(by_value(metal::declval<T>()));
template <class T>
using decay = type_identity<decay_t<T>>;
template <class T>
using remove_cvref_t = decay_t<T>;
template <class T>
using remove_cvref = decay<T>;

//: std::as_in_cuda
// Metal counts 16-bit floats and vectors as numbers. In CUDA they are classes.
template <class T>
struct as_in_cuda {
  using type = conditional_t<is_same_v<T, half> || is_same_v<T, bfloat>, void, T>;
};
template <class T, int N>
struct as_in_cuda<vec<T, N>> {
  using type = void;
};
template <class T, int N>
struct as_in_cuda<packed_vec<T, N>> {
  using type = void;
};

//: std::is_arithmetic std::is_arithmetic_v
template <class T>
constexpr constant bool is_arithmetic_v = metal::is_arithmetic_v<typename as_in_cuda<remove_cv_t<T>>::type>;
template <class T>
using is_arithmetic = bool_constant<is_arithmetic_v<T>>;

//: std::is_floating_point std::is_floating_point_v
template <class T>
constexpr constant bool is_floating_point_v = metal::is_floating_point_v<typename as_in_cuda<remove_cv_t<T>>::type>;
template <class T>
using is_floating_point = bool_constant<is_floating_point_v<T>>;

//: std::is_integral std::is_integral_v
template <class T>
constexpr constant bool is_integral_v = metal::is_integral_v<typename as_in_cuda<remove_cv_t<T>>::type>;
template <class T>
using is_integral = bool_constant<is_integral_v<T>>;

//: std::is_signed std::is_signed_v
template <class T>
constexpr constant bool is_signed_v = metal::is_signed_v<typename as_in_cuda<remove_cv_t<T>>::type>;
template <class T>
using is_signed = bool_constant<is_signed_v<T>>;

//: std::is_unsigned std::is_unsigned_v
template <class T>
constexpr constant bool is_unsigned_v = metal::is_unsigned_v<typename as_in_cuda<remove_cv_t<T>>::type>;
template <class T>
using is_unsigned = bool_constant<is_unsigned_v<T>>;

//: std::add_const std::add_const_t
template <class T>
using add_const_t = const T;
template <class T>
using add_const = type_identity<const T>;

//: std::remove_pointer std::remove_pointer_t
template <class T>
struct remove_pointer {
  using type = T;
};
#define CUDA_REMOVE_POINTER(Space) \
  template <class T>               \
  struct remove_pointer<Space T*> { using type = T; };
CUDA_REMOVE_POINTER(thread)
CUDA_REMOVE_POINTER(device)
CUDA_REMOVE_POINTER(threadgroup)
CUDA_REMOVE_POINTER(constant)
template <class T>
using remove_pointer_t = typename remove_pointer<T>::type;

//: std::remove_extent std::remove_extent_t
template <class T>
struct remove_extent {
  using type = T;
};
template <class T, size_t N>
struct remove_extent<T[N]> {
  using type = T;
};
template <class T>
using remove_extent_t = typename remove_extent<T>::type;

//: std::underlying_type std::underlying_type_t
template <class T>
using underlying_type_t = __underlying_type(T);
template <class T>
using underlying_type = type_identity<underlying_type_t<T>>;

//: std::common_type std::common_type_t
template <class T, class... Rest>
struct common_type {
  using type = decay_t<T>;
};
template <class T, class U, class... Rest>
struct common_type<T, U, Rest...> {
  using type = typename common_type<decltype(true ? decay_t<T>() : decay_t<U>()), Rest...>::type;
};
template <class... T>
using common_type_t = typename common_type<T...>::type;

//: std::invoke_result std::invoke_result_t
template <class Function, class... Arguments>
using invoke_result_t = decltype(metal::declval<Function>()(metal::declval<Arguments>()...));
template <class Function, class... Arguments>
using invoke_result = type_identity<invoke_result_t<Function, Arguments...>>;

//: std::aligned_storage std::aligned_storage_t
template <size_t Bytes, size_t Alignment = 16>
struct aligned_storage {
  struct alignas(Alignment) type {
    uchar bytes[Bytes];
  };
};
template <size_t Bytes, size_t Alignment = 16>
using aligned_storage_t = typename aligned_storage<Bytes, Alignment>::type;

//: std::integer_sequence std::index_sequence
template <class T, T... Values>
struct integer_sequence {
  using value_type = T;
  static constexpr size_t size() { return sizeof...(Values); }
};
template <size_t... Values>
using index_sequence = integer_sequence<size_t, Values...>;

//: std::make_integer_sequence std::make_index_sequence std::index_sequence_for
template <class T, size_t Count, T... Values>
struct counting {
  using type = typename counting<T, Count - 1, T(Count - 1), Values...>::type;
};
template <class T, T... Values>
struct counting<T, 0, Values...> {
  using type = integer_sequence<T, Values...>;
};
template <class T, T Count>
using make_integer_sequence = typename counting<T, size_t(Count)>::type;
template <size_t Count>
using make_index_sequence = make_integer_sequence<size_t, Count>;
template <class... T>
using index_sequence_for = make_index_sequence<sizeof...(T)>;

//: std::pair
template <class First, class Second>
struct pair {
  using first_type = First;
  using second_type = Second;
  First first;
  Second second;

  constexpr pair() : first(), second() {}
  pair() threadgroup = default;
  constexpr pair(First a, Second b) : first(a), second(b) {}
  template <class A, class B>
  constexpr pair(pair<A, B> other) : first(other.first), second(other.second) {}

  friend constexpr bool operator==(pair a, pair b) { return a.first == b.first && a.second == b.second; }
  friend constexpr bool operator!=(pair a, pair b) { return !(a == b); }
  friend constexpr bool operator<(pair a, pair b) {
    return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
  }
  friend constexpr bool operator>(pair a, pair b) { return b < a; }
};

//: std::make_pair
template <class First, class Second>
constexpr pair<First, Second> make_pair(First a, Second b) { return {a, b}; }

//: std::tuple
template <class... T>
struct tuple;
template <class... T>
tuple(T...) -> tuple<T...>;

//: std::make_tuple
template <class... T>
constexpr tuple<T...> make_tuple(T... values) { return {values...}; }

//: std::tuple_element std::tuple_element_t
template <size_t Index, class Tuple>
struct tuple_element;
template <size_t Index, class First, class... Rest>
struct tuple_element<Index, tuple<First, Rest...>> {
  using type = typename tuple_element<Index - 1, tuple<Rest...>>::type;
};
template <class First, class... Rest>
struct tuple_element<0, tuple<First, Rest...>> {
  using type = First;
};
template <size_t Index, class Tuple>
using tuple_element_t = typename tuple_element<Index, Tuple>::type;

//: std::tie
// It takes addresses, as the places may be in different address spaces.
template <class... Pointers>
struct tied;
template <class... Pointers>
tied<Pointers...> tie(Pointers... places) { return {places...}; }

//: std::swap
#define CUDA_SWAP(First, Second)       \
  template <class T>                   \
  void swap(First T& a, Second T& b) { \
    const T first = a;                 \
    a = b;                             \
    b = first;                         \
  }
#define CUDA_SWAPS(First) CUDA_SWAP(First, thread) CUDA_SWAP(First, device) CUDA_SWAP(First, threadgroup)
CUDA_SWAPS(thread)
CUDA_SWAPS(device)
CUDA_SWAPS(threadgroup)

//: std::exchange
template <class Pointer, class T>
auto exchange(Pointer place, T value) {
  const auto before = *place;
  *place = value;
  return before;
}

//: std::bit_cast
template <class To, class From>
To bit_cast(From value) { return cuda_bits_as<To>(value); }

//: std::bit_width
template <class T>
constexpr int bit_width(T bits) {
  int width = 0;
  for (; bits != 0; bits >>= 1) ++width;
  return width;
}

//: std::has_single_bit
template <class T>
constexpr bool has_single_bit(T bits) { return bits != 0 && (bits & (bits - 1)) == 0; }

//: std::bit_ceil
template <class T>
constexpr T bit_ceil(T bits) { return bits <= 1 ? 1 : T(1) << bit_width(T(bits - 1)); }

//: std::bit_floor
template <class T>
constexpr T bit_floor(T bits) { return bits == 0 ? 0 : T(1) << (bit_width(bits) - 1); }

