// How a kernel on Apple's GPU sends the host messages. core/apple_abi.hpp has the layouts.
// The headers in this folder are for Apple's compiler, so they keep to C++14 and Metal 3.1.
#pragma once

constant uint crosswarp_outbox_low [[function_constant(65534)]];
constant uint crosswarp_outbox_high [[function_constant(65535)]];

uint3 crosswarp_thread [[thread_position_in_grid]];
uint3 crosswarp_threads [[threads_per_grid]];
uint3 crosswarp_group [[threadgroup_position_in_grid]];
uint3 crosswarp_groups [[threadgroups_per_grid]];

namespace crosswarp {
namespace apple {

enum class Message : uint { print, failure, launch, bad_launch, error_read, next_sender };

constant constexpr uint residency_words = 40;
constant constexpr uint error_slots = 1 << 18;
constant constexpr uint capacity = 1 << 23;

struct Outbox {
  metal::atomic_uint reserved;
  metal::atomic_uint kept;
  metal::atomic_uint dropped;
  metal::atomic_uint streams;
  metal::atomic_uint has_errors;
  metal::atomic_uint lost_errors;
  uint residency[1024 * residency_words];
  metal::atomic_uint errors[2 * error_slots];
  ulong words[capacity];
};

inline device Outbox* outbox() {
  return reinterpret_cast<device Outbox*>(ulong(crosswarp_outbox_high) << 32 |
                                          crosswarp_outbox_low);
}

inline uint load(device metal::atomic_uint* from) {
  return metal::atomic_load_explicit(from, metal::memory_order_relaxed);
}
inline void store(device metal::atomic_uint* to, uint value) {
  metal::atomic_store_explicit(to, value, metal::memory_order_relaxed);
}
inline uint add(device metal::atomic_uint* to, uint value) {
  return metal::atomic_fetch_add_explicit(to, value, metal::memory_order_relaxed);
}

inline ulong number_of(uint3 position, uint3 size) {
  return (ulong(position.z) * size.y + position.y) * size.x + position.x;
}
inline ulong thread_number() { return number_of(crosswarp_thread, crosswarp_threads); }

/// The place in `Outbox::words` for so many words after the message's own two; 0 if none is left.
inline uint begin_message(Message kind, uint words) {
  device Outbox* box = outbox();
  words += 2;
  // Nothing is reserved after a loss, so that the count cannot wrap.
  const uint start = load(&box->dropped) == 0 ? add(&box->reserved, words) : capacity;
  if (start + words > capacity) {
    metal::atomic_fetch_min_explicit(&box->kept, start, metal::memory_order_relaxed);
    add(&box->dropped, 1);
    return 0;
  }
  box->words[start] = ulong(words) << 32 | uint(kind);
  box->words[start + 1] = thread_number();
  return start + 2;
}

inline device uchar* bytes_at(uint place) {
  return reinterpret_cast<device uchar*>(&outbox()->words[place]);
}

/// The place of this thread's last error, which `claims` makes if there is none; else 0.
inline uint error_place(bool claims) {
  device Outbox* box = outbox();
  const uint key = uint(thread_number() % 0xffffffff) + 1;
  for (uint step = 0; step < 64; ++step) {
    const uint place = 2 * ((key * 0x9e3779b1 + step) % error_slots);
    uint found = load(&box->errors[place]);
    while (claims && found == 0) {
      if (metal::atomic_compare_exchange_weak_explicit(&box->errors[place], &found, key,
                                                       metal::memory_order_relaxed,
                                                       metal::memory_order_relaxed)) {
        found = key;
      }
    }
    if (found == key) return place + 1;
    if (found == 0) break;
  }
  return 0;
}

inline void set_error(uint error) {
  const uint place = error_place(true);
  store(&outbox()->has_errors, 1);
  store(place == 0 ? &outbox()->lost_errors : &outbox()->errors[place], error);
}

inline int last_error(int clears) {
  const uint place = load(&outbox()->has_errors) == 0 ? 0 : error_place(false);
  const uint error = place == 0 ? 0 : load(&outbox()->errors[place]);
  if (error == 0) return 0;
  if (clears != 0) store(&outbox()->errors[place], 0);
  begin_message(Message::error_read, 0);
  return int(error);
}

inline ulong new_stream() { return 16 + ulong(add(&outbox()->streams, 1)); }

}  // namespace apple
}  // namespace crosswarp

#define __cw_last_error ::crosswarp::apple::last_error
#define __cw_new_stream ::crosswarp::apple::new_stream

kernel void crosswarp_next_sender() {
  namespace apple = crosswarp::apple;
  device apple::Outbox* box = apple::outbox();
  if (apple::load(&box->has_errors) != 0) {
    for (uint at = crosswarp_thread.x; at < 2 * apple::error_slots; at += crosswarp_threads.x) {
      apple::store(&box->errors[at], 0);
    }
  }
  metal::threadgroup_barrier(metal::mem_flags::mem_device);
  if (crosswarp_thread.x != 0) return;
  apple::store(&box->has_errors, 0);
  apple::begin_message(apple::Message::next_sender, 0);
}
