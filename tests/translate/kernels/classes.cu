// Derived classes, and classes that point into several address spaces.
#include "../../cuda/kernels/check.cuh"

struct Counter {
  using Count = int;
  enum { start = 10 };
  static constexpr int step = 2;

  __device__ explicit Counter(Count first) : count(first) {}
  __device__ void add() { count += step; }
  __device__ Count get() const { return count; }
  __device__ static int twice(int x) { return 2 * x; }
  __device__ operator float() const { return count; }

 protected:
  Count count;
};
struct Named {
  int name;
};
class Timer : public Counter, public Named {
 public:
  __device__ Timer(int id) : Counter(start), Named{id} {}
  __device__ Count get() const { return twice(Counter::get()) + step + this->count; }
};
struct Clock : Timer {
  using Timer::get;
  __device__ Clock() : Timer(7) {}
};
__device__ int name_of(const Named& named) { return named.name; }
__device__ void advance(Counter* counter) { counter->add(); }

CHECKS(a_base_becomes_a_member) {
  Clock clock;
  clock.add();
  advance(&clock);
  const Named sliced = clock;
  const float converted = clock;
  CHECK(clock.get() == 44 && name_of(clock) == 7 && sliced.name == 7 * one && converted == 14);
  CHECK(Clock::twice(Clock::step) == 4 && static_cast<const Counter&>(clock).get() == 14);
}

template <class Self, class T>
struct Doubling {
  T factor;
  __device__ T doubled() const { return factor * static_cast<const Self*>(this)->value(); }
};
template <class T>
struct Value : Doubling<Value<T>, T> {
  using Doubling<Value<T>, T>::factor;
  T held;
  __device__ T value() const { return held + factor; }
};
template <class T>
struct IsSmall : std::bool_constant<sizeof(T) < 4> {};

CHECKS(templates_derive_too) {
  const Value<float> value{{2}, 0.5f * one};
  CHECK(value.doubled() == 5 && IsSmall<char>::value && !IsSmall<int>::value);
}

// As in the matrix product of CUDA's programming guide.
typedef struct {
  int stride;
  int* elements;
} Matrix;
__device__ int& at(Matrix m, int row, int column) { return m.elements[row * m.stride + column]; }
__device__ Matrix below(Matrix m, int rows) {
  Matrix rest;
  rest.stride = m.stride;
  rest.elements = m.elements + rows * m.stride;
  return rest;
}

template <class T>
class Span {
 public:
  __device__ Span(T* first, int count) : first_(first), count_(count) {}
  __device__ T& operator[](int index) const { return first_[index]; }
  __device__ T sum() const;
  __device__ Span tail() const { return Span(first_ + 1, count_ - 1); }

 private:
  T* first_;
  int count_;
};
template <class T>
__device__ T Span<T>::sum() const {
  T total = 0;
  for (int i = 0; i < count_; ++i) total += (*this)[i];
  return total;
}
struct Copy {
  Span<int> from, to;
  __device__ void run(int index) const { to[index] = from[index]; }
};

template <class T>
__device__ T first_of(Span<T> span) {
  return span[0];
}

CHECKS(a_class_points_into_any_address_space) {
  __shared__ int tile[64];
  int own[3] = {1, 2, 3 * one};
  const Matrix shared{8, tile}, global{1, report};
  at(shared, threadIdx.x / 8, threadIdx.x % 8) = threadIdx.x;
  __syncthreads();
  CHECK(at(below(shared, 2), 1, 3) == 27 && &at(below(global, 1), 0, 0) == report + 1);

  const Span<int> of_tile(tile, 4), of_own(own, 3);
  const Copy copy{of_tile, of_own};
  copy.run(1);
  CHECK(first_of(of_tile) == 0 && first_of(of_own) == 1);
  CHECK(of_tile.tail().sum() == 6 && of_own.sum() == 5 && &Span<int>(report, 2)[1] == report + 1);
}

struct Sum {
  int value;
  __device__ Sum& operator+=(int term) { return *this = Sum{value + term}; }
  __device__ bool operator==(Sum other) const { return value == other.value; }
};

CHECKS(an_assignment_is_returned) {
  __shared__ Sum sums[64];
  sums[threadIdx.x].value = one;
  CHECK((sums[threadIdx.x] += 2).value == 3 && sums[threadIdx.x] != Sum{one});
}

template <class Pointer>
struct Cursor {
  Pointer at;
};

CHECKS(a_templates_argument_may_be_a_pointer) {
  __shared__ int value;
  value = one;
  const Cursor<int*> cursor{&value};
  CHECK(*cursor.at == 1);
}

__device__ int pick(int x, const int* scale = nullptr, int add = 1, int* copy = nullptr) {
  if (copy) *copy = x;
  return (scale ? *scale * x : x) + add + threadIdx.y;
}

CHECKS(a_default_null_fits_every_overload) {
  __shared__ int three;
  three = 3;
  int two = 2, copy = 0;
  CHECK(pick(one) == 2 && pick(one, &two) == 3 && pick(one, &three, 2) == 5);
  CHECK(pick(4, nullptr, 0, &copy) == 4 && copy == 4);
}
