// Launching Metal kernels from Metal kernels. docs/nested-launches.md describes it.
#pragma once

#include <occupancy.h>

#include <metal_stdlib>

namespace crosswarp {

/// Launches in one stream run in order, each with all its descendants.
struct stream {
  ulong __number = 0;
};

constant constexpr stream group_stream{0};
constant constexpr stream tail_stream{3};
constant constexpr stream fire_and_forget{4};

inline stream new_stream() { return {__cw_new_stream()}; }

/// A count on up to three axes.
struct size3 {
  uint x, y, z;

  constexpr size3(uint on_x, uint on_y = 1, uint on_z = 1) : x(on_x), y(on_y), z(on_z) {}
  constexpr size3(metal::uint2 size) : size3(size[0], size[1]) {}
  constexpr size3(metal::uint3 size) : size3(size[0], size[1], size[2]) {}
};

template <bool CountsGroups>
struct __cw_config {
  size3 count;
  size3 group_size;  ///< A width of 0 asks for the best size.
  ulong shared_bytes;
  stream order;
};

/// Exactly `count` threads.
inline __cw_config<false> total_threads(size3 count, size3 group_size = 0, ulong shared_bytes = 0,
                                        stream order = {}) {
  return {count, group_size, shared_bytes, order};
}

inline __cw_config<true> groups(size3 count, size3 group_size, ulong shared_bytes = 0,
                                stream order = {}) {
  return {count, group_size, shared_bytes, order};
}

/// Whether one of this thread's launches has had a bad size since it last asked.
inline bool launch_failed() { return __cw_last_error(1) != 0; }

/// The group size that keeps the most threads of `kernel` running; 0 if no group fits.
template <class... Parameters>
uint best_group_size(void (*kernel_function)(Parameters...), ulong shared_bytes = 0) {
  return __cw_find_best_size((const void*)kernel_function, [=](uint) { return shared_bytes; }, 0)
      .group_size;
}

/// How many such groups the whole device runs at once.
template <class... Parameters>
uint resident_groups(void (*kernel_function)(Parameters...), uint group_size,
                     ulong shared_bytes = 0) {
  const void* address = (const void*)kernel_function;
  return __cw_groups_per_unit(address, group_size, shared_bytes) *
         __cw_residency(address, __cw_units);
}

/// How a launch gives a parameter its argument. Positions and group memory take none.
template <class Parameter>
struct __cw_passed {
  static constexpr constant bool takes_argument = false;
};
template <class T>
struct __cw_passed<device T*> {
  static constexpr constant bool takes_argument = true;
  const void* address;
  __cw_passed(device T* pointer) : address((const void*)pointer) {}
};
template <class T>
struct __cw_passed<constant T*> {
  static constexpr constant bool takes_argument = true;
  const void* address;
  __cw_passed(const device T* pointer) : address((const void*)pointer) {}
  __cw_passed(constant T* pointer) : address((const void*)pointer) {}
};
template <class T>
struct __cw_passed<device T&> {
  static constexpr constant bool takes_argument = true;
  const void* address;
  __cw_passed(device T& value) : address((const void*)&value) {}
};
template <class T>
struct __cw_passed<constant T&> {
  static constexpr constant bool takes_argument = true;
  metal::__cw_plain<T> value;
  const void* address = &value;
  __cw_passed(metal::__cw_plain<T> given) : value(given) {}
};

template <class... Types>
struct __cw_list {};

template <class Kept, class... Rest>
struct __cw_taking {
  using type = Kept;
};
template <class... Kept, class First, class... Rest>
struct __cw_taking<__cw_list<Kept...>, First, Rest...>
    : __cw_taking<metal::conditional_t<__cw_passed<First>::takes_argument,
                                       __cw_list<Kept..., First>, __cw_list<Kept...>>,
                  Rest...> {};

template <bool CountsGroups, class... Parameters, class... Arguments>
void __cw_launch_with(const void* address, __cw_config<CountsGroups> config,
                      __cw_list<Parameters...>, Arguments&&... arguments) {
  static_assert(sizeof...(Parameters) == sizeof...(Arguments),
                "launch needs one argument for each device and constant parameter of the kernel");
  const size3 count = config.count;
  const size3 size = config.group_size;
  if constexpr (sizeof...(Parameters) == sizeof...(Arguments)) {
    (CountsGroups ? __cw_launch : __cw_launch_threads)(
        address, count.x, count.y, count.z, size.x, size.y, size.z, config.shared_bytes,
        config.order.__number, __cw_passed<Parameters>(arguments).address...);
  }
}

/// For translated CUDA, where a launch of no threads is an error.
template <bool CountsGroups, class... Parameters, class... Arguments>
void __cw_launch_checked(void (*kernel_function)(Parameters...), __cw_config<CountsGroups> config,
                         Arguments&&... arguments) {
  __cw_launch_with((const void*)kernel_function, config,
                   typename __cw_taking<__cw_list<>, Parameters...>::type{}, arguments...);
}

/// Runs the kernel after this one. The arguments are those of its `device` and `constant`
/// parameters, in order. With no threads, it does nothing.
template <bool CountsGroups, class... Parameters, class... Arguments>
void launch(void (*kernel_function)(Parameters...), __cw_config<CountsGroups> config,
            Arguments&&... arguments) {
  if (config.count.x == 0 || config.count.y == 0 || config.count.z == 0) return;
  if (!CountsGroups && config.group_size.x == 0) {
    config.group_size = best_group_size(kernel_function, config.shared_bytes);
  }
  __cw_launch_checked(kernel_function, config, arguments...);
}

}  // namespace crosswarp
