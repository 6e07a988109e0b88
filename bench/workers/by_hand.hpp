// Lets a workload's by_hand.cpp offer a C++ function that does a kernel's job.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>

namespace bench {

/// Takes the address of each argument's data.
using HandFunction = std::function<void(void* const*)>;

std::map<std::string, HandFunction>& hand_functions();

template <class T>
T argument_at(void* data) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(data);
  } else {
    return *static_cast<T*>(data);
  }
}

/// `const ByHand entry("scale", scale);` offers a function with the parameters of kernel `scale`.
struct ByHand {
  template <class... Parameters>
  ByHand(const char* kernel, void (*function)(Parameters...)) {
    hand_functions()[kernel] = [function](void* const* data) {
      [&]<std::size_t... index>(std::index_sequence<index...>) {
        function(argument_at<Parameters>(data[index])...);
      }(std::index_sequence_for<Parameters...>{});
    };
  }
};

}  // namespace bench
