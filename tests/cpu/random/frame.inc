// The fixed part of every random kernel, in what Metal and CUDA have in common. It follows
// frame.metal or frame.cu, and the definitions that random_kernel.cpp writes.
using schar = signed char;

template <class T>
struct Triple {
  T x, y, z;
};

template <class T>
FUNCTION uint to_word(T value) {
  if constexpr (requires { value.w; }) {
    return ((to_word(value.x) * 3 + to_word(value.y)) * 3 + to_word(value.z)) * 3 + to_word(value.w);
  } else if constexpr (requires { value.z; }) {
    return (to_word(value.x) * 3 + to_word(value.y)) * 3 + to_word(value.z);
  } else if constexpr (requires { value.y; }) {
    return to_word(value.x) * 3 + to_word(value.y);
  } else if constexpr (!__is_integral(T)) {
    return int(float(value) * 4);
  } else if constexpr (sizeof(T) == 8) {
    return value + (value >> 32) * 5;
  } else {
    return value;
  }
}

template <class T>
FUNCTION T like(T, uint word) {
  T value{};
  if constexpr (requires { value.y; }) {
    value.x = like(value.x, word);
    value.y = like(value.y, (word >> 1) + 1);
    if constexpr (requires { value.z; }) value.z = like(value.z, (word >> 2) + 2);
    if constexpr (requires { value.w; }) value.w = like(value.w, (word >> 3) + 3);
  } else if constexpr (!__is_integral(T)) {
    value = T(float(word & (sizeof(T) == 2 ? 1023 : 0xffff)));
  } else {
    value = sizeof(T) == 8 ? T(word * 0x10003ul) : T(word);
  }
  return value;
}

template <class T>
FUNCTION T copy_of(T);

template <class Pointer>
FUNCTION void put(Pointer place, uint word) {
  *place = like(decltype(copy_of(*place)){}, word);
}

template <class Pointer>
FUNCTION void add_to(Pointer place, uint word) {
  put(place, to_word(*place) + word);
}

// With GUARDED, these leave it to the guards to drop writes and to make zeros.
template <class Pointer>
FUNCTION void put_near(Pointer array, uint at, uint count, uint word) {
  if (GUARDED || at < count) put(array + at, word);
}

template <class Pointer, class Index>
FUNCTION uint read_if_inside(Pointer array, Index at, uint count) {
  return at >= 0 && at < Index(count) ? to_word(array[at]) : 0;
}

template <class Pointer, class Index>
FUNCTION uint read_far(Pointer array, Index at, uint count) {
  return GUARDED ? to_word(array[at]) : read_if_inside(array, at, count);
}

template <class Pointer, class Index>
FUNCTION uint read_far_as_integer(Pointer array, Index at, uint count) {
  if (!GUARDED && (at < 0 || at >= Index(count))) return 0;
  return to_word(*(Pointer)(ulong(array) + at * sizeof(*array)));
}

template <class Pointer>
FUNCTION uint read_near(Pointer array, uint at, uint count) {
  return read_far(array, int(at % (count + 6)) - 3, count);
}

template <class Pointer, class Index>
FUNCTION uint read_clamped(Pointer array, Index at, uint count) {
  return to_word(array[min(max(at, Index(0)), Index(count - 1))]);
}

template <class Pointer>
FUNCTION uint read_wrapped(Pointer array, uint at, uint count) {
  return to_word(array[at % count]);
}

template <uint length, class Pointer>
FUNCTION uint read_run(Pointer array, uint at, uint count) {
  if (at >= count - length) return 0;
  uint sum = 0;
  for (uint k = 0; k < length; ++k) sum = sum * 3 + array[at + k];
  return sum;
}

template <class A, class B>
FUNCTION auto from_table(bool first, A a, B b) {
  const decltype(copy_of(first ? a : b)) table[] = {b, a};
  return table[first];
}

template <class Pointer>
struct Labelled {
  ushort label;
  Pointer data;
};

template <class A, class B>
FUNCTION auto from_struct(bool first, A a, B b) {
  using Pointer = decltype(copy_of(first ? a : b));
  const Labelled<Pointer> one = {1, a}, another = {2, b};
  const Labelled<Pointer> chosen = first ? one : another;
  return chosen.data;
}

template <class Pointer>
FUNCTION Pointer moved_as_integer(Pointer array, uint words) {
  return (Pointer)(ulong(array) + words * 4);
}

template <class Pointer>
FUNCTION void advance(THREAD Pointer& cursor, Pointer end, uint step) {
  if (cursor + step < end) cursor += step;
}

template <class Pointer>
FUNCTION void take_ticket(Pointer tickets, uint counter) {
  const uint ticket = atomic_add(&tickets[counter], 1u);
  atomic_add(&tickets[TICKETS + counter], ticket * ticket);
}

template <class Pointer>
FUNCTION void xor_by_swapping(Pointer place, uint value) {
  uint expected = 0;
  while (!atomic_swap(place, expected, expected ^ value)) continue;
}

template <class Pointer>
FUNCTION void accumulate(Pointer bins, uint bin, uint value) {
  if (GUARDED || bin < BINS) ACCUMULATE(&bins[bin], value);
}

#if USES_WARPS
// What an inactive lane gives is not specified.
#define IF_ACTIVE(name, exchange, source)                     \
  FUNCTION inline uint name(uint value, uint by, uint lane) { \
    const uint active = ballot(true), got = exchange(value, by); \
    return (source) < 32 && (active >> (source) & 1) ? got : 0; \
  }
IF_ACTIVE(warp_read, shuffle, by)
IF_ACTIVE(warp_down, shuffle_down, lane + by)
IF_ACTIVE(warp_up, shuffle_up, lane - by)
IF_ACTIVE(warp_across, shuffle_xor, lane ^ by)
#define warp_ballot(value, ...) ballot((value & 1u) != 0)
#endif

#define SHARED(member) shared[(member) * SHARED_STRIDE]
#define ADD_ABOVE(step) \
  if (index + step < group_threads) add_to(&SHARED(index), to_word(SHARED(index + step)))
#define TREE_SUM                                                                  \
  for (uint step = (1u << (32 - clz(group_threads - 1))) / 2; step > 0; step /= 2) { \
    if (index < step) ADD_ABOVE(step);                                            \
    BARRIER;                                                                      \
  }
#define INTERLEAVED_SUM                                  \
  for (uint step = 1; step < group_threads; step *= 2) { \
    if (index % (2 * step) == 0) ADD_ABOVE(step);        \
    BARRIER;                                             \
  }
#define SCAN                                                                    \
  for (uint step = 1; step < group_threads; step *= 2) {                        \
    const uint before = index >= step ? to_word(SHARED(index - step)) : 0;      \
    BARRIER;                                                                    \
    if (index >= step) add_to(&SHARED(index), before);                          \
    BARRIER;                                                                    \
  }

KERNEL(DEVICE const uint* input, DEVICE const uint* other, DEVICE uint* results,
       DEVICE OWNED0* owned0, DEVICE OWNED1* owned1, DEVICE STREAMED* streamed,
       DEVICE Atomic<BIN>* bins, DEVICE Atomic<uint>* tickets, DEVICE const uchar* ballast) {
  POSITIONS
  const uint threads = IS_LINE ? total.x : total.x * total.y * total.z;
  const uint id = IS_LINE ? global.x : (global.z * total.y + global.y) * total.x + global.x;
  const uint group_threads = IS_LINE ? size.x : size.x * size.y * size.z;
  const uint index = IS_LINE ? local.x : (local.z * size.y + local.y) * size.x + local.x;
  const uint group_number = (group.z * groups.y + group.y) * groups.x + group.x;
  uint v0 = id, v1 = global.x, v2 = parameter, v3 = other[id], v4 = 0, v5 = 1;
  ulong wide = id;
  ushort narrow = 65500 + id;
  float real = 1;
  uint4 quad = {id, 1, parameter, 2};
  DEVICE const uint* cursor = other + id;
  DEVICE const uint* cursor_end = other + other_words;
  alignas(16) uint own[OWN_WORDS];
  alignas(16) uint spare[SPARE_WORDS] = {3, 1, 4};
  for (uint k = 0; k < OWN_WORDS; ++k) own[k] = id + k;
#if USES_SHARED
  SHARED_ARRAY SHARED_TYPE shared[SHARED_SIZE];
  put(&SHARED(index), id);
#endif
#if USES_TILE
  SHARED_ARRAY uint tile[TILE_WORDS];
  for (uint k = index; k < TILE_WORDS; k += group_threads) tile[k] = 0;
#endif
#if USES_COUNTS
  SHARED_ARRAY Atomic<uint> counts[BINS];
  for (uint k = index; k < BINS; k += group_threads) atomic_put(&counts[k], 0u);
  BARRIER;
#endif
  // This is never true. It only decides what the compiler thinks that the kernel can observe.
  if (OBSERVED != 0 && parameter == 12345) results[id] = OBSERVED;
  BODY
  uint result = ((((v0 * 33 + v1) * 33 + v2) * 33 + v3) * 33 + v4) * 33 + v5;
  result += to_word(wide) + narrow + uint(real * 64) + to_word(quad);
  results[id] += result;
}
