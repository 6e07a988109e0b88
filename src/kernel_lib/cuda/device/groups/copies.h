// Cooperative groups: copies, which CUDA allows to be asynchronous and ours are not.
#pragma once

#include <cuda/device/basics.h>

namespace __cw {

// The threads share the work, in the largest pieces that the addresses and the size allow.
template <size_t Alignment>
void copy_together(size_t rank, size_t threads, void* to, const void* from, size_t bytes) {
  using Piece = unsigned_of<lesser<size_t>(Alignment, 4)>;
  const size_t pieces = bytes / sizeof(Piece);
  for (size_t i = rank; i < pieces; i += threads) {
    static_cast<Piece*>(to)[i] = static_cast<const Piece*>(from)[i];
  }
  for (size_t i = pieces * sizeof(Piece) + rank; i < bytes; i += threads) {
    static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
  }
}

template <class Element>
constexpr size_t alignment_of = alignof(either<__is_void(Element), char, Element>);

// cuda::aligned_size_t promises more than the pointer's type does.
template <class Element, class Bytes>
constexpr size_t copy_alignment() {
  if constexpr (__is_class(Bytes)) return greater<size_t>(alignment_of<Element>, Bytes::align);
  return alignment_of<Element>;
}

}  // namespace __cw

namespace cooperative_groups {

// Each thread's share is done when the call returns, so waiting is only a barrier.
template <class Group, class Element, class Bytes>
void memcpy_async(const Group& group, Element* to, const Element* from, const Bytes& bytes) {
  __cw::copy_together<__cw::copy_alignment<Element, Bytes>()>(group.thread_rank(), group.size(), to,
                                                              from, bytes);
}

template <class Group, class Element, class ToCount, class FromCount>
void memcpy_async(const Group& group, Element* to, const ToCount& to_count, const Element* from,
                  const FromCount& from_count) {
  cooperative_groups::memcpy_async(group, to, from,
                                   __cw::lesser<size_t>(to_count, from_count) * sizeof(Element));
}

template <class Group>
void wait(const Group& group) {
  group.sync();
}
template <unsigned Stages, class Group>
void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
