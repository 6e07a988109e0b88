// cuda::atomic and cuda::atomic_ref. Metal's operations are relaxed, so fences give other orders.

//: cuda::thread_scope cuda::thread_scope_system cuda::thread_scope_device cuda::thread_scope_block cuda::thread_scope_thread
enum thread_scope {
  thread_scope_system = 0,
  thread_scope_device = 1,
  thread_scope_block = 2,
  thread_scope_thread = 10,
};

//: cuda::memory_order
enum class memory_order { relaxed, consume, acquire, release, acq_rel, seq_cst };
//: cuda::memory_order_relaxed
constexpr constant memory_order memory_order_relaxed = memory_order::relaxed;
//: cuda::memory_order_consume
constexpr constant memory_order memory_order_consume = memory_order::consume;
//: cuda::memory_order_acquire
constexpr constant memory_order memory_order_acquire = memory_order::acquire;
//: cuda::memory_order_release
constexpr constant memory_order memory_order_release = memory_order::release;
//: cuda::memory_order_acq_rel
constexpr constant memory_order memory_order_acq_rel = memory_order::acq_rel;
//: cuda::memory_order_seq_cst
constexpr constant memory_order memory_order_seq_cst = memory_order::seq_cst;
//: cuda::memory_order

//: cuda::atomic_thread_fence
inline void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
  if (order == memory_order::relaxed) return;
  const mem_flags all = mem_flags::mem_threadgroup | mem_flags::mem_device;
  if (scope == thread_scope_system || scope == thread_scope_device) {
    metal::atomic_thread_fence(all, metal::memory_order_seq_cst, metal::thread_scope_device);
  } else {
    metal::atomic_thread_fence(all, metal::memory_order_seq_cst, metal::thread_scope_threadgroup);
  }
}

//: cuda::atomic_ref
// It has a pointer for each address space. The compiler sees which one is set.
template <class T, thread_scope Scope = thread_scope_system>
struct atomic_ref {
  using value_type = T;
  device T* in_device = nullptr;
  threadgroup T* in_group = nullptr;
  bool is_in_group;

  explicit atomic_ref(device T& value) : in_device(&value), is_in_group(false) {}
  explicit atomic_ref(threadgroup T& value) : in_group(&value), is_in_group(true) {}

  template <class Operation>
  T apply(memory_order order, Operation operation) const {
    if (order >= memory_order::release) cuda::atomic_thread_fence(order, Scope);
    const T before = is_in_group ? operation(in_group) : operation(in_device);
    if (order != memory_order::release) cuda::atomic_thread_fence(order, Scope);
    return before;
  }
//: cuda::atomic_ref.is_lock_free
  bool is_lock_free() const { return true; }
//: cuda::atomic_ref.load
  T load(memory_order order = memory_order::seq_cst) const {
    return apply(order, [](auto place) { return cuda_load<T>(place); });
  }
//: cuda::atomic_ref.exchange
  T exchange(T value, memory_order order = memory_order::seq_cst) const {
    return apply(order, [=](auto place) { return cuda_exchange(place, value); });
  }
//: cuda::atomic_ref.store
  void store(T value, memory_order order = memory_order::seq_cst) const { this->exchange(value, order); }
//: cuda::atomic_ref.compare_exchange_strong
  bool compare_exchange_strong(thread T& expected, T desired, memory_order success = memory_order::seq_cst,
                               memory_order failure = memory_order::relaxed) const {
    const uint bits = cuda_bits_as<uint>(expected);
    expected = apply(failure == memory_order::relaxed ? success : memory_order::seq_cst, [=](auto place) {
      return cuda_change<T>(place, [=](T held) { return cuda_bits_as<uint>(held) == bits ? desired : held; });
    });
    return cuda_bits_as<uint>(expected) == bits;
  }
//: cuda::atomic_ref.compare_exchange_weak
  template <class... Orders>
  bool compare_exchange_weak(thread T& expected, T desired, Orders... orders) const {
    return compare_exchange_strong(expected, desired, orders...);
  }
//: cuda::atomic_ref.wait
  void wait(T old, memory_order order = memory_order::seq_cst) const {
    while (cuda_bits_as<uint>(load(order)) == cuda_bits_as<uint>(old)) {
    }
  }
//: cuda::atomic_ref.notify_one cuda::atomic_ref.notify_all
  void notify_one() const {}
  void notify_all() const {}
//: CUDA_FETCH

#define CUDA_FETCH(name, is_sum, result)                                                            \
  T fetch_##name(T b, memory_order order = memory_order::seq_cst) const {                           \
    return apply(order, [=](auto place) -> T {                                                      \
      if constexpr ((is_integral_v<T> && sizeof(T) == 4) ||                                         \
                    (is_sum && is_same_v<decltype(place), device float*>)) {                        \
        return atomic_fetch_##name##_explicit(cuda_atomic(place), b, metal::memory_order_relaxed);  \
      } else {                                                                                      \
        return cuda_change<T>(place, [=](T a) { return T(result); });                               \
      }                                                                                             \
    });                                                                                             \
  }
//: cuda::atomic_ref.fetch_add
  CUDA_FETCH(add, true, a + b)
//: cuda::atomic_ref.fetch_sub
  CUDA_FETCH(sub, true, a - b)
//: cuda::atomic_ref.fetch_and
  CUDA_FETCH(and, false, a & b)
//: cuda::atomic_ref.fetch_or
  CUDA_FETCH(or, false, a | b)
//: cuda::atomic_ref.fetch_xor
  CUDA_FETCH(xor, false, a ^ b)
//: cuda::atomic_ref.fetch_min
  CUDA_FETCH(min, false, b < a ? b : a)
//: cuda::atomic_ref.fetch_max
  CUDA_FETCH(max, false, a < b ? b : a)
//: cuda::atomic_ref.cuda_atomic_operators

  operator T() const { return load(); }
  T operator=(T value) const { return store(value), value; }
  T operator+=(T b) const { return fetch_add(b) + b; }
  T operator-=(T b) const { return fetch_sub(b) - b; }
  T operator&=(T b) const { return fetch_and(b) & b; }
  T operator|=(T b) const { return fetch_or(b) | b; }
  T operator^=(T b) const { return fetch_xor(b) ^ b; }
  T operator++() const { return *this += 1; }
  T operator--() const { return *this -= 1; }
  T operator++(int) const { return fetch_add(1); }
  T operator--(int) const { return fetch_sub(1); }
//: cuda::atomic_ref
};

//: cuda::atomic
template <class T, thread_scope Scope = thread_scope_system>
struct atomic {
  using value_type = T;
  alignas(sizeof(T)) T held;

  auto reference() const device { return atomic_ref<T, Scope>(*(device T*)&held); }
  auto reference() const threadgroup { return atomic_ref<T, Scope>(*(threadgroup T*)&held); }

#define CUDA_FORWARD_IN(Space, name)                                                    \
  template <class... Arguments>                                                         \
  auto name(Arguments... arguments) const Space { return reference().name(arguments...); }
#define CUDA_FORWARD(name) CUDA_FORWARD_IN(device, name) CUDA_FORWARD_IN(threadgroup, name)
//: cuda::atomic.is_lock_free
  CUDA_FORWARD(is_lock_free)
//: cuda::atomic.load
  CUDA_FORWARD(load)
//: cuda::atomic.store
  CUDA_FORWARD(store)
//: cuda::atomic.exchange
  CUDA_FORWARD(exchange)
//: cuda::atomic.wait
  CUDA_FORWARD(wait)
//: cuda::atomic.notify_one
  CUDA_FORWARD(notify_one)
//: cuda::atomic.notify_all
  CUDA_FORWARD(notify_all)
//: cuda::atomic.fetch_add
  CUDA_FORWARD(fetch_add)
//: cuda::atomic.fetch_sub
  CUDA_FORWARD(fetch_sub)
//: cuda::atomic.fetch_and
  CUDA_FORWARD(fetch_and)
//: cuda::atomic.fetch_or
  CUDA_FORWARD(fetch_or)
//: cuda::atomic.fetch_xor
  CUDA_FORWARD(fetch_xor)
//: cuda::atomic.fetch_min
  CUDA_FORWARD(fetch_min)
//: cuda::atomic.fetch_max
  CUDA_FORWARD(fetch_max)
//: cuda::atomic.compare_exchange_strong cuda::atomic.compare_exchange_weak
#define CUDA_COMPARE(Space, name)                                          \
  template <class... Orders>                                               \
  bool name(thread T& expected, T desired, Orders... orders) const Space { \
    return reference().name(expected, desired, orders...);                 \
  }
  CUDA_COMPARE(device, compare_exchange_strong) CUDA_COMPARE(threadgroup, compare_exchange_strong)
  CUDA_COMPARE(device, compare_exchange_weak) CUDA_COMPARE(threadgroup, compare_exchange_weak)
//: cuda::atomic.cuda_atomic_operators
#define CUDA_ATOMIC_OPERATORS(Space)                         \
  operator T() const Space { return reference(); }           \
  T operator=(T b) Space { return reference() = b; }         \
  T operator+=(T b) const Space { return reference() += b; } \
  T operator-=(T b) const Space { return reference() -= b; } \
  T operator&=(T b) const Space { return reference() &= b; } \
  T operator|=(T b) const Space { return reference() |= b; } \
  T operator^=(T b) const Space { return reference() ^= b; } \
  T operator++() const Space { return ++reference(); }       \
  T operator--() const Space { return --reference(); }       \
  T operator++(int) const Space { return reference()++; }    \
  T operator--(int) const Space { return reference()--; }
  CUDA_ATOMIC_OPERATORS(device)
  CUDA_ATOMIC_OPERATORS(threadgroup)
//: cuda::atomic
};

//: cuda::reference_to
template <class T, thread_scope Scope>
atomic_ref<T, Scope> reference_to(atomic_ref<T, Scope> value) { return value; }
template <class T, thread_scope Scope>
atomic_ref<T, Scope> reference_to(device atomic<T, Scope>& value) { return value.reference(); }
template <class T, thread_scope Scope>
atomic_ref<T, Scope> reference_to(threadgroup atomic<T, Scope>& value) { return value.reference(); }

