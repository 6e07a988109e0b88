// Stands in for <crosswarp/launch.h>.
#pragma once

#include <apple/occupancy.h>
#include <apple/print.h>

/// Put around each kernel's name in a call below, so that no code takes a kernel's address.
#define CROSSWARP_KERNEL(...) \
  ::crosswarp::apple::KernelAt<decltype(&__VA_ARGS__), &__VA_ARGS__> { __LINE__ }

namespace crosswarp {

struct stream {
  ulong __number;
};

constant constexpr stream group_stream{0};
constant constexpr stream tail_stream{3};
constant constexpr stream fire_and_forget{4};

inline stream new_stream() { return {apple::new_stream()}; }

struct size3 {
  uint x, y, z;

  size3(uint on_x, uint on_y = 1, uint on_z = 1) : x(on_x), y(on_y), z(on_z) {}
  size3(uint2 size) : x(size.x), y(size.y), z(1) {}
  size3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
};

namespace apple {

struct Config {
  size3 count;
  size3 group_size;
  ulong shared_bytes;
  stream order;
  bool counts_groups;
};

template <class Pointer, Pointer Function>
struct Name {};

/// The source ends with an overload for each kernel of the family. This one is for dead code.
template <class Pointer, Pointer Function>
uint member_of(Name<Pointer, Function>) {
  return 0;
}

struct Address {
  ulong value;

  template <class Pointer>
  Address(Pointer pointer) : value(describe(pointer).value) {}
};

inline uint write_address(uint place, Address address) {
  outbox()->words[place] = address.value;
  return place + 1;
}

/// How a launch gives a parameter its argument. Positions and group memory take none.
template <class Parameter>
struct Passed {
  static constant constexpr uint words = 0;
};
template <class T>
struct Passed<device T*> {
  using Given = device T*;
  static constant constexpr uint words = 1;
  static uint write(uint place, Given pointer) { return write_address(place, pointer); }
};
template <class T>
struct Passed<constant T*> {
  using Given = Address;
  static constant constexpr uint words = 1;
  static uint write(uint place, Given address) { return write_address(place, address); }
};
template <class T>
struct Passed<device T&> {
  using Given = device T&;
  static constant constexpr uint words = 1;
  static uint write(uint place, Given value) { return write_address(place, &value); }
};
template <class T>
struct Passed<constant T&> {
  using Given = metal::remove_cv_t<T>;
  static constant constexpr uint words = (sizeof(T) + 7) / 8;
  static uint write(uint place, Given value) {
    const thread uchar* bytes = reinterpret_cast<const thread uchar*>(&value);
    for (uint at = 0; at < sizeof(T); ++at) bytes_at(place)[at] = bytes[at];
    return place + words;
  }
};

/// A kernel where the code names it, with those of its parameters that take an argument.
template <class... NameAndParameters>
struct Kernel {
  uint line;
};

template <class Kept, class Pointer>
struct WithParameters {
  using type = Kept;
};
template <class... Kept, class First, class... Rest>
struct WithParameters<Kernel<Kept...>, void (*)(First, Rest...)> {
  using Next =
      metal::conditional_t<Passed<First>::words == 0, Kernel<Kept...>, Kernel<Kept..., First>>;
  using type = typename WithParameters<Next, void (*)(Rest...)>::type;
};

template <class Pointer, Pointer Function>
using KernelAt = typename WithParameters<Kernel<Name<Pointer, Function>>, Pointer>::type;

/// CUDA's number for what is wrong with the launch, or 0.
inline uint error_of(uint member, Config config) {
  const uint3 count(config.count.x, config.count.y, config.count.z);
  const uint3 size(config.group_size.x, config.group_size.y, config.group_size.z);
  const uint max_size = residency(member, Word::max_group_size);
  bool fits = size.x * size.y * size.z <= max_size;
  for (int axis = 0; axis < 3; ++axis) {
    fits = fits && count[axis] != 0 && size[axis] - 1 < max_size;
    if (!config.counts_groups) continue;
    fits = fits && count[axis] <= 0x7fffffff && ulong(count[axis]) * size[axis] <= 0xffffffff;
  }
  return !fits ? 9 : config.shared_bytes > residency(member, Word::free_shared_bytes) ? 1 : 0;
}

/// The place for the launch's arguments; 0 if it is bad, or there is no room.
inline uint begin_launch(uint member, uint line, Config config, uint argument_words) {
  const uint error = error_of(member, config);
  if (error != 0) set_error(error);
  const uint place = error == 0 ? begin_message(Message::launch, 7 + argument_words)
                                : begin_message(Message::bad_launch, 7);
  if (place == 0) return 0;
  const size3 size = config.group_size;
  uint3 count(config.count.x, config.count.y, config.count.z);
  if (error == 0 && config.counts_groups) count *= uint3(size.x, size.y, size.z);
  device ulong* words = &outbox()->words[place];
  words[0] = ulong(line) << 32 | uint(config.counts_groups) << 16 | member;
  words[1] = ulong(count.y) << 32 | count.x;
  words[2] = ulong(size.x) << 32 | count.z;
  words[3] = ulong(size.z) << 32 | size.y;
  words[4] = config.shared_bytes;
  words[5] = config.order.__number;
  words[6] = number_of(crosswarp_group, crosswarp_groups);
  return error == 0 ? place + 7 : 0;
}

}  // namespace apple

inline apple::Config total_threads(size3 count, size3 group_size = 0, ulong shared_bytes = 0,
                                   stream order = {}) {
  return {count, group_size, shared_bytes, order, false};
}

inline apple::Config groups(size3 count, size3 group_size, ulong shared_bytes = 0,
                            stream order = {}) {
  return {count, group_size, shared_bytes, order, true};
}

inline bool launch_failed() { return apple::last_error(1) != 0; }

template <class Name, class... Parameters>
uint best_group_size(apple::Kernel<Name, Parameters...>, ulong shared_bytes = 0) {
  return apple::best_size(member_of(Name()), shared_bytes);
}

template <class Name, class... Parameters>
uint resident_groups(apple::Kernel<Name, Parameters...>, uint group_size, ulong shared_bytes = 0) {
  const uint member = member_of(Name());
  return apple::groups_per_unit(member, group_size, shared_bytes) *
         apple::residency(member, apple::Word::units);
}

template <class Name, class... Parameters>
void __cw_launch_checked(apple::Kernel<Name, Parameters...> child, apple::Config config,
                         typename apple::Passed<Parameters>::Given... arguments) {
  const uint sizes[] = {0, apple::Passed<Parameters>::words...};
  uint words = 0;
  for (uint i = 1; i <= sizeof...(Parameters); ++i) words += sizes[i];
  uint place = apple::begin_launch(member_of(Name()), child.line, config, words);
  if (place == 0) return;
  const uint in_order[] = {0, (place = apple::Passed<Parameters>::write(place, arguments))...};
  (void)in_order;
}

template <class Name, class... Parameters>
void launch(apple::Kernel<Name, Parameters...> child, apple::Config config,
            typename apple::Passed<Parameters>::Given... arguments) {
  if (config.count.x == 0 || config.count.y == 0 || config.count.z == 0) return;
  if (!config.counts_groups && config.group_size.x == 0) {
    config.group_size = crosswarp::best_group_size(child, config.shared_bytes);
  }
  crosswarp::__cw_launch_checked(child, config, arguments...);
}

}  // namespace crosswarp
