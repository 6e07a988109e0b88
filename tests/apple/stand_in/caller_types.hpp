// A call's types leave no trace at run time, so they are read from the table that the runtime
// makes all its calls through.
#pragma once

#include <map>
#include <string>

#include "apple/stand_in/objects.hpp"
#include "runtime/metal/metal_api.hpp"

namespace stand_in {

template <class T>
std::string callers_encoding() {
  namespace apple = crosswarp::apple;
  if constexpr (std::is_same_v<T, apple::Id>) {
    return "@";
  } else if constexpr (std::is_same_v<T, apple::Id*>) {
    return "^@";
  } else if constexpr (std::is_same_v<T, apple::Selector>) {
    return ":";
  } else if constexpr (std::is_same_v<T, apple::Closure>) {
    return "@?";
  } else if constexpr (std::is_class_v<T>) {
    const auto [a, b, c] = T{};
    return "{" + callers_encoding<std::remove_const_t<decltype(a)>>() +
           callers_encoding<std::remove_const_t<decltype(b)>>() +
           callers_encoding<std::remove_const_t<decltype(c)>>() + "}";
  } else {
    return Typed<T>::encoding();
  }
}

template <class Result, class... Arguments>
std::string callers_encoding(Result (*)(Arguments...)) {
  return (callers_encoding<Result>() + ... + callers_encoding<Arguments>());
}

inline const std::string& encoding_used_by_caller(const std::string& selector) {
  using namespace crosswarp::apple;
  using crosswarp::apple::Selector;
#define ENCODE(name, text, ...) {text, callers_encoding(std::add_pointer_t<__VA_ARGS__>())},
  static const auto* encodings =
      new std::map<std::string, std::string>{CROSSWARP_METAL_METHODS(ENCODE)};
#undef ENCODE
  const auto found = encodings->find(selector);
  require(found != encodings->end(), "the caller's table has no such selector");
  return found->second;
}

}  // namespace stand_in
