// Atomics on plain pointers. Simple calls become Metal's own functions, and need none of these.

//: cuda_atomic
template <class T>
device atomic<T>* cuda_atomic(device T* p) { return (device atomic<T>*)p; }
template <class T>
threadgroup atomic<T>* cuda_atomic(threadgroup T* p) { return (threadgroup atomic<T>*)p; }

//: cuda_update
// Gives `operation` the 32 bits that hold a value until nobody else has changed them, and returns
// what they were. Metal has few atomics for floats, and none for 16 bits.
template <class Word, class Operation>
uint cuda_update(Word word, Operation operation) {
  uint seen = atomic_load_explicit(word, memory_order_relaxed);
  while (!atomic_compare_exchange_weak_explicit(word, &seen, operation(seen), memory_order_relaxed,
                                                memory_order_relaxed)) {
  }
  return seen;
}

//: cuda_word
inline device atomic_uint* cuda_word(device void* p) { return (device atomic_uint*)p; }
inline threadgroup atomic_uint* cuda_word(threadgroup void* p) { return (threadgroup atomic_uint*)p; }

//: cuda_offset
// Of a value within its aligned 32 bits, in bytes.
template <class Pointer>
uint cuda_offset(Pointer p) { return sizeof(*p) == 4 ? 0 : uint(reinterpret_cast<ulong>(p) & 3); }

//: atomicAdd
template <class T>
struct cuda_adder {
  T term;
  uint operator()(uint bits) const { return as_type<uint>(T(as_type<T>(bits) + term)); }
};
template <class T>
struct cuda_half_adder {
  T term;
  uint index;
  uint operator()(uint bits) const {
    vec<T, 2> pair = as_type<vec<T, 2>>(bits);
    pair[index] = T(pair[index] + term);
    return as_type<uint>(pair);
  }
};

#define CUDA_NATIVE_ADD(Space, T)                                                \
  inline T atomicAdd(Space T* sum, T term) {                                     \
    return atomic_fetch_add_explicit(cuda_atomic(sum), term, memory_order_relaxed); \
  }
#define CUDA_WORD_ADD(Space, T)                                        \
  inline T atomicAdd(Space T* sum, T term) {                           \
    return as_type<T>(cuda_update(cuda_word(sum), cuda_adder<T>{term})); \
  }
#define CUDA_HALF_ADD(Space, T)                                                            \
  inline T atomicAdd(Space T* sum, T term) {                                               \
    const uint index = cuda_offset(sum) / 2;                                               \
    const uint seen = cuda_update(cuda_word(sum - index), cuda_half_adder<T>{term, index}); \
    return as_type<T>(ushort(seen >> 16 * index));                                         \
  }
#define CUDA_ADDS(Space)                                                                    \
  CUDA_NATIVE_ADD(Space, int) CUDA_NATIVE_ADD(Space, uint) CUDA_WORD_ADD(Space, half2)       \
  CUDA_WORD_ADD(Space, bfloat2) CUDA_HALF_ADD(Space, half) CUDA_HALF_ADD(Space, bfloat)      \
  inline float2 atomicAdd(Space float2* sum, float2 term) {                                 \
    return float2(atomicAdd((Space float*)sum, term.x), atomicAdd((Space float*)sum + 1, term.y)); \
  }                                                                                         \
  inline float4 atomicAdd(Space float4* sum, float4 term) {                                 \
    return float4(atomicAdd((Space float2*)sum, float2(term.x, term.y)),                    \
                  atomicAdd((Space float2*)sum + 1, float2(term.z, term.w)));               \
  }
CUDA_NATIVE_ADD(device, float)
CUDA_WORD_ADD(threadgroup, float)
CUDA_ADDS(device)
CUDA_ADDS(threadgroup)

//: cuda_add_shared_float
// Metal has atomic floats only in device memory.
inline float cuda_add_shared_float(threadgroup float* sum, float term) {
  threadgroup atomic_uint* word = (threadgroup atomic_uint*)sum;
  uint seen = atomic_load_explicit(word, memory_order_relaxed);
  while (!atomic_compare_exchange_weak_explicit(word, &seen, as_type<uint>(as_type<float>(seen) + term),
                                                memory_order_relaxed, memory_order_relaxed)) {
  }
  return as_type<float>(seen);
}

//: atomicSub
template <class Pointer, class T>
auto atomicSub(Pointer address, T value) {
  return atomic_fetch_sub_explicit(cuda_atomic(address), decltype(+*address)(value), memory_order_relaxed);
}

//: atomicMin
template <class Pointer, class T>
auto atomicMin(Pointer address, T value) {
  return atomic_fetch_min_explicit(cuda_atomic(address), decltype(+*address)(value), memory_order_relaxed);
}

//: atomicMax
template <class Pointer, class T>
auto atomicMax(Pointer address, T value) {
  return atomic_fetch_max_explicit(cuda_atomic(address), decltype(+*address)(value), memory_order_relaxed);
}

//: atomicAnd
template <class Pointer, class T>
auto atomicAnd(Pointer address, T value) {
  return atomic_fetch_and_explicit(cuda_atomic(address), decltype(+*address)(value), memory_order_relaxed);
}

//: atomicOr
template <class Pointer, class T>
auto atomicOr(Pointer address, T value) {
  return atomic_fetch_or_explicit(cuda_atomic(address), decltype(+*address)(value), memory_order_relaxed);
}

//: atomicXor
template <class Pointer, class T>
auto atomicXor(Pointer address, T value) {
  return atomic_fetch_xor_explicit(cuda_atomic(address), decltype(+*address)(value), memory_order_relaxed);
}

//: atomicExch
template <class Pointer, class T>
auto atomicExch(Pointer address, T value) {
  using Value = decltype(+*address);
  return as_type<Value>(
      atomic_exchange_explicit(cuda_word(address), as_type<uint>(Value(value)), memory_order_relaxed));
}

//: atomicCAS
// Metal's exchange may fail although the values are equal.
template <class Pointer, class Expected, class Desired>
auto atomicCAS(Pointer address, Expected expected, Desired desired) {
  using Value = decltype(+*address);
  const uint index = cuda_offset(address) / 2;
  const uint shift = 16 * index, mask = sizeof(*address) == 2 ? 0xffffu << shift : ~0u;
  const auto word = cuda_word(address - index);
  uint seen = atomic_load_explicit(word, memory_order_relaxed);
  while (((seen ^ uint(expected) << shift) & mask) == 0 &&
         !atomic_compare_exchange_weak_explicit(word, &seen, (seen & ~mask) | (uint(desired) << shift & mask),
                                                memory_order_relaxed, memory_order_relaxed)) {
  }
  return Value((seen & mask) >> shift);
}

//: atomicInc
struct cuda_incrementer {
  uint limit;
  uint operator()(uint count) const { return count >= limit ? 0 : count + 1; }
};
template <class Pointer>
uint atomicInc(Pointer address, uint limit) {
  return cuda_update(cuda_word(address), cuda_incrementer{limit});
}

//: atomicDec
struct cuda_decrementer {
  uint limit;
  uint operator()(uint count) const { return count == 0 || count > limit ? limit : count - 1; }
};
template <class Pointer>
uint atomicDec(Pointer address, uint limit) {
  return cuda_update(cuda_word(address), cuda_decrementer{limit});
}


//: cuda_load
template <class T, class Pointer>
T cuda_load(Pointer place) {
  const uint offset = cuda_offset(place);
  const uint word = atomic_load_explicit(cuda_word(cuda_bytes(place) - offset), memory_order_relaxed);
  return cuda_bits_as<T>(word >> 8 * offset);
}

//: cuda_change
// Replaces a value of up to 32 bits with a function of it, and returns what it was.
template <class T, class Pointer, class Change>
T cuda_change(Pointer place, Change change) {
  const uint shift = 8 * cuda_offset(place), mask = ~0u >> (32 - 8 * sizeof(T)) << shift;
  const uint before = cuda_update(cuda_word(cuda_bytes(place) - shift / 8), [=](uint word) {
    return (word & ~mask) | cuda_bits_as<uint>(change(cuda_bits_as<T>(word >> shift))) << shift;
  });
  return cuda_bits_as<T>(before >> shift);
}

//: cuda_exchange
template <class Pointer, class T>
T cuda_exchange(Pointer place, T value) {
  if (sizeof(T) < 4) return cuda_change<T>(place, [=](T) { return value; });
  return cuda_bits_as<T>(
      atomic_exchange_explicit(cuda_word(place), cuda_bits_as<uint>(value), memory_order_relaxed));
}

