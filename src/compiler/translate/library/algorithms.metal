// C++'s <functional>, <algorithm> and <numeric>. A function of the user's gets copies of the elements,
// so it needs no overload for their address space.

//: CUDA_FUNCTOR
#define CUDA_FUNCTOR(name, Result, sign)                             \
  template <class T = void>                                          \
  struct name {                                                      \
    constexpr Result operator()(T a, T b) const { return a sign b; } \
  };                                                                 \
  template <>                                                        \
  struct name<void> {                                                \
    template <class A, class B>                                      \
    constexpr auto operator()(A a, B b) const { return a sign b; }   \
  };
//: std::plus
CUDA_FUNCTOR(plus, T, +)
//: std::minus
CUDA_FUNCTOR(minus, T, -)
//: std::multiplies
CUDA_FUNCTOR(multiplies, T, *)
//: std::divides
CUDA_FUNCTOR(divides, T, /)
//: std::modulus
CUDA_FUNCTOR(modulus, T, %)
//: std::bit_and
CUDA_FUNCTOR(bit_and, T, &)
//: std::bit_or
CUDA_FUNCTOR(bit_or, T, |)
//: std::bit_xor
CUDA_FUNCTOR(bit_xor, T, ^)
//: std::logical_and
CUDA_FUNCTOR(logical_and, bool, &&)
//: std::logical_or
CUDA_FUNCTOR(logical_or, bool, ||)
//: std::equal_to
CUDA_FUNCTOR(equal_to, bool, ==)
//: std::not_equal_to
CUDA_FUNCTOR(not_equal_to, bool, !=)
//: std::less
CUDA_FUNCTOR(less, bool, <)
//: std::less_equal
CUDA_FUNCTOR(less_equal, bool, <=)
//: std::greater
CUDA_FUNCTOR(greater, bool, >)
//: std::greater_equal
CUDA_FUNCTOR(greater_equal, bool, >=)
//: CUDA_FUNCTOR

//: std::min
template <class T>
constexpr T min(T a, T b) { return b < a ? b : a; }
//: std::min.cuda_more_forms
template <class T, class Less>
constexpr T min(T a, T b, Less is_less) { return is_less(b, a) ? b : a; }
template <class T, size_t N>
constexpr T min(const thread T (&values)[N]) {
  T least = values[0];
  for (size_t i = 1; i < N; ++i) least = min(least, values[i]);
  return least;
}
//: std::min

//: std::max
template <class T>
constexpr T max(T a, T b) { return a < b ? b : a; }
//: std::max.cuda_more_forms
template <class T, class Less>
constexpr T max(T a, T b, Less is_less) { return is_less(a, b) ? b : a; }
template <class T, size_t N>
constexpr T max(const thread T (&values)[N]) {
  T greatest = values[0];
  for (size_t i = 1; i < N; ++i) greatest = max(greatest, values[i]);
  return greatest;
}
//: std::max

//: std::clamp
template <class T>
constexpr T clamp(T value, T low, T high) { return value < low ? low : high < value ? high : value; }

//: std::min_element
template <class Iterator, class Less = less<>>
Iterator min_element(Iterator first, Iterator last, Less is_less = {}) {
  Iterator best = first;
  for (; first != last; ++first) {
    auto each = *first, least = *best;
    if (is_less(each, least)) best = first;
  }
  return best;
}

//: std::max_element
template <class Iterator, class Less = less<>>
Iterator max_element(Iterator first, Iterator last, Less is_less = {}) {
  Iterator best = first;
  for (; first != last; ++first) {
    auto each = *first, greatest = *best;
    if (is_less(greatest, each)) best = first;
  }
  return best;
}

//: std::fill
template <class Iterator, class T>
void fill(Iterator first, Iterator last, T value) {
  for (; first != last; ++first) *first = value;
}

//: std::copy
template <class From, class To>
To copy(From first, From last, To target) {
  for (; first != last; ++first, ++target) *target = *first;
  return target;
}

//: std::accumulate
template <class Iterator, class T, class Combine = plus<>>
T accumulate(Iterator first, Iterator last, T total, Combine combine = {}) {
  for (; first != last; ++first) {
    auto each = *first;
    total = combine(total, each);
  }
  return total;
}

//: std::partition_point
template <class Iterator, class Test>
Iterator partition_point(Iterator first, Iterator last, Test holds) {
  while (first != last) {
    const Iterator middle = first + (last - first) / 2;
    auto each = *middle;
    if (holds(each)) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

//: std::lower_bound
template <class Iterator, class T, class Less = less<>>
Iterator lower_bound(Iterator first, Iterator last, T value, Less is_less = {}) {
  return partition_point(first, last, [&](auto each) { return is_less(each, value); });
}

//: std::upper_bound
template <class Iterator, class T, class Less = less<>>
Iterator upper_bound(Iterator first, Iterator last, T value, Less is_less = {}) {
  return partition_point(first, last, [&](auto each) { return !is_less(value, each); });
}

