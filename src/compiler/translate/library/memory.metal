// Functions of pointers, which must serve every address space.

//: cuda_bytes
inline thread uchar* cuda_bytes(const thread void* p) { return (thread uchar*)p; }
inline device uchar* cuda_bytes(const device void* p) { return (device uchar*)p; }
inline threadgroup uchar* cuda_bytes(const threadgroup void* p) { return (threadgroup uchar*)p; }
inline constant uchar* cuda_bytes(constant void* p) { return (constant uchar*)p; }

//: memcpy
template <class To, class From>
To memcpy(To to, From from, size_t count) {
  for (size_t i = 0; i < count; ++i) cuda_bytes(to)[i] = cuda_bytes(from)[i];
  return to;
}

//: memmove
// Only pointers into one address space can overlap.
template <class To, class From>
bool cuda_follows(To, From) { return false; }
template <class Pointer>
bool cuda_follows(Pointer to, Pointer from) { return to > from; }

template <class To, class From>
To memmove(To to, From from, size_t count) {
  if (!cuda_follows(cuda_bytes(to), cuda_bytes(from))) return memcpy(to, from, count);
  while (count-- > 0) cuda_bytes(to)[count] = cuda_bytes(from)[count];
  return to;
}

//: memset
template <class To>
To memset(To to, int value, size_t count) {
  for (size_t i = 0; i < count; ++i) cuda_bytes(to)[i] = uchar(value);
  return to;
}

//: __ldcv
// Reads memory afresh each time.
template <class T>
T __ldcv(const device T* address) {
  T value;
  if (alignof(T) < 4) {
    const volatile device uchar* from = (const volatile device uchar*)address;
    for (size_t i = 0; i < sizeof(T); ++i) ((thread uchar*)&value)[i] = from[i];
  } else {
    const volatile device uint* from = (const volatile device uint*)address;
    for (size_t i = 0; i < sizeof(T) / 4; ++i) ((thread uint*)&value)[i] = from[i];
  }
  return value;
}

//: cuda_bits_as
// A value's bytes as another type, cut short or padded with zeros.
template <class To, class From>
To cuda_bits_as(From value) {
  To result{};
  for (size_t i = 0; i < sizeof(To) && i < sizeof(From); ++i) {
    ((thread uchar*)&result)[i] = ((thread uchar*)&value)[i];
  }
  return result;
}

//: cuda_move
template <class T>
constexpr thread T&& cuda_move(thread T& value) { return static_cast<thread T&&>(value); }

//: cuda_new
#define CUDA_NEW(Space)                              \
  template <class T>                                 \
  Space T* cuda_new(Space void* place, T value) {    \
    *(Space T*)place = value;                        \
    return (Space T*)place;                          \
  }
CUDA_NEW(thread)
CUDA_NEW(device)
CUDA_NEW(threadgroup)

//: cuda_argument
// A member of a kernel's parameter pack.
template <class T>
using cuda_argument = conditional_t<is_pointer_v<T>, T, constant T&>;

//: cudaPitchedPtr
struct cudaPitchedPtr {
  device void* ptr;
  size_t pitch, xsize, ysize;
};

//: cudaExtent
struct cudaExtent {
  size_t width, height, depth;
};

