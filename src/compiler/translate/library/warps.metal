// Votes and shuffles. Metal's SIMD-group functions take neither masks nor widths, nor every type.

//: __syncthreads_count
// The count is how much a running total grows, so nobody has to clear it.
inline int __syncthreads_count(int predicate, threadgroup atomic_uint& votes) {
  const uint before = atomic_load_explicit(&votes, memory_order_relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup);
  if (predicate) atomic_fetch_add_explicit(&votes, 1u, memory_order_relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
  return int(atomic_load_explicit(&votes, memory_order_relaxed) - before);
}

//: __syncthreads_and
inline int __syncthreads_and(int predicate, threadgroup atomic_uint& votes) {
  return __syncthreads_count(!predicate, votes) == 0;
}

//: __syncthreads_or
inline int __syncthreads_or(int predicate, threadgroup atomic_uint& votes) {
  return __syncthreads_count(predicate, votes) != 0;
}

//: __ballot
inline uint __ballot(int vote) { return uint(simd_vote::vote_t(simd_ballot(vote != 0))); }

//: __activemask
inline uint __activemask() { return __ballot(1); }

//: __ballot_sync
inline uint __ballot_sync(uint members, int vote) { return __ballot(vote) & members; }

//: __any_sync
inline int __any_sync(uint members, int vote) { return __ballot_sync(members, vote) != 0; }

//: __all_sync
inline int __all_sync(uint members, int vote) { return __ballot_sync(members, !vote) == 0; }

//: __uni_sync
inline int __uni_sync(uint members, int vote) {
  return __all_sync(members, vote) | __all_sync(members, !vote);
}

//: cuda_words
// Any value's bytes, as words that lanes can exchange.
template <class T>
struct cuda_words {
  enum { count = (sizeof(T) + 3) / 4 };
  uint at[count] = {};

  explicit cuda_words(T value) {
    for (uint i = 0; i < sizeof(T); ++i) ((thread uchar*)at)[i] = ((thread uchar*)&value)[i];
  }
  T into(T value) const {
    for (uint i = 0; i < sizeof(T); ++i) ((thread uchar*)&value)[i] = ((const thread uchar*)at)[i];
    return value;
  }
};

//: cuda_shuffle
template <class T>
T cuda_shuffle(T value, uint source) {
  cuda_words<T> words(value);
  for (int i = 0; i < words.count; ++i) words.at[i] = simd_shuffle(words.at[i], source & 31);
  return words.into(value);
}
template <class T>
T cuda_shuffle(T value, uint source, uint width, uint lane) {
  return cuda_shuffle(value, (lane & -width) | (source & (width - 1)));
}

//: cuda_shuffle_up
template <class T>
T cuda_shuffle_up(T value, uint delta) {
  cuda_words<T> words(value);
  for (int i = 0; i < words.count; ++i) words.at[i] = simd_shuffle_up(words.at[i], delta & 31);
  return words.into(value);
}
template <class T>
T cuda_shuffle_up(T value, uint delta, uint width, uint lane) {
  delta &= 31;
  return cuda_shuffle(value, (lane & (width - 1)) >= delta ? lane - delta : lane);
}

//: cuda_shuffle_down
template <class T>
T cuda_shuffle_down(T value, uint delta) {
  cuda_words<T> words(value);
  for (int i = 0; i < words.count; ++i) words.at[i] = simd_shuffle_down(words.at[i], delta & 31);
  return words.into(value);
}
template <class T>
T cuda_shuffle_down(T value, uint delta, uint width, uint lane) {
  delta &= 31;
  return cuda_shuffle(value, (lane & (width - 1)) + delta < width ? lane + delta : lane);
}

//: cuda_shuffle_xor
template <class T>
T cuda_shuffle_xor(T value, uint bits) {
  cuda_words<T> words(value);
  for (int i = 0; i < words.count; ++i) words.at[i] = simd_shuffle_xor(words.at[i], bits & 31);
  return words.into(value);
}
template <class T>
T cuda_shuffle_xor(T value, uint bits, uint width, uint lane) {
  const uint other = lane ^ (bits & 31);
  return cuda_shuffle(value, other <= (lane | (width - 1)) ? other : lane);
}

//: cuda_equals_lane
template <class T>
bool cuda_equals_lane(T value, uint source) {
  const cuda_words<T> words(value);
  bool is_equal = true;
  for (int i = 0; i < words.count; ++i) is_equal &= simd_shuffle(words.at[i], source) == words.at[i];
  return is_equal;
}

//: __match_any_sync
template <class T>
uint __match_any_sync(uint members, T value) {
  uint matching = 0;
  for (uint left = __activemask(); left != 0;) {
    const bool is_equal = cuda_equals_lane(value, ctz(left));
    const uint found = __ballot(is_equal);
    if (is_equal) matching = found;
    left &= ~found;
  }
  return matching & members;
}

//: __match_all_sync
template <class T, class Pointer>
uint __match_all_sync(uint members, T value, Pointer all_equal) {
  const bool is_equal = __match_any_sync(members, value) == (members & __activemask());
  *all_equal = is_equal;
  return is_equal ? members : 0;
}

//: __reduce_add_sync
template <class T>
auto __reduce_add_sync(uint members, T value) {
  auto result = +value;
  for (uint left = __activemask(); left != 0;) {
    const bool has_turn = simd_shuffle(members, ctz(left)) == members;
    left &= ~__ballot(has_turn);
    if (has_turn) result = simd_sum(result);
  }
  return result;
}

//: __reduce_min_sync
template <class T>
auto __reduce_min_sync(uint members, T value) {
  auto result = +value;
  for (uint left = __activemask(); left != 0;) {
    const bool has_turn = simd_shuffle(members, ctz(left)) == members;
    left &= ~__ballot(has_turn);
    if (has_turn) result = simd_min(result);
  }
  return result;
}

//: __reduce_max_sync
template <class T>
auto __reduce_max_sync(uint members, T value) {
  auto result = +value;
  for (uint left = __activemask(); left != 0;) {
    const bool has_turn = simd_shuffle(members, ctz(left)) == members;
    left &= ~__ballot(has_turn);
    if (has_turn) result = simd_max(result);
  }
  return result;
}

//: __reduce_and_sync
template <class T>
auto __reduce_and_sync(uint members, T value) {
  auto result = +value;
  for (uint left = __activemask(); left != 0;) {
    const bool has_turn = simd_shuffle(members, ctz(left)) == members;
    left &= ~__ballot(has_turn);
    if (has_turn) result = simd_and(result);
  }
  return result;
}

//: __reduce_or_sync
template <class T>
auto __reduce_or_sync(uint members, T value) {
  auto result = +value;
  for (uint left = __activemask(); left != 0;) {
    const bool has_turn = simd_shuffle(members, ctz(left)) == members;
    left &= ~__ballot(has_turn);
    if (has_turn) result = simd_or(result);
  }
  return result;
}

//: __reduce_xor_sync
template <class T>
auto __reduce_xor_sync(uint members, T value) {
  auto result = +value;
  for (uint left = __activemask(); left != 0;) {
    const bool has_turn = simd_shuffle(members, ctz(left)) == members;
    left &= ~__ballot(has_turn);
    if (has_turn) result = simd_xor(result);
  }
  return result;
}

