// Calls Objective-C through its runtime, which is loaded when a Metal device is first wanted.
#pragma once

#include <string>
#include <utility>

#include "runtime/metal/metal_api.hpp"

namespace crosswarp::apple {

template <class Type>
struct Method;

template <class Result, class... Arguments>
struct Method<Result(Arguments...)> {
  /// On AArch64, objc_msgSend must be called with the method's own type, never as variadic.
  using Send = Result (*)(Id, Selector, Arguments...);

  Result operator()(Id receiver, Arguments... arguments) const {
    return send(receiver, selector, arguments...);
  }

  Send send = nullptr;
  Selector selector = nullptr;
};

struct Api {
#define CROSSWARP_MEMBER(name, selector, ...) Method<__VA_ARGS__> name;
  CROSSWARP_METAL_METHODS(CROSSWARP_MEMBER)
#undef CROSSWARP_MEMBER

  Id (*find_class)(const char* name);
  void* (*push_pool)();
  void (*pop_pool)(void* pool);
  Id (*copy_all_devices)();
};

/// Loads Metal. Returns what is wrong, or nothing if `api` may be used.
std::string start_metal();
const Api& api();

/// Whether this process was forked from one that had started Metal, which it then cannot use.
bool is_forked();
extern const char* const fork_advice;

/// Each call that may make an object needs one. They nest. Throws LaunchError if `is_forked`.
class AutoreleasePool {
 public:
  AutoreleasePool();
  AutoreleasePool(const AutoreleasePool&) = delete;
  AutoreleasePool& operator=(const AutoreleasePool&) = delete;
  ~AutoreleasePool() { api().pop_pool(pool_); }

 private:
  void* pool_;
};

/// One reference to an object, or none.
class Owned {
 public:
  Owned() = default;
  /// Takes over the caller's reference.
  explicit Owned(Id object) : object_(object) {}
  Owned(Owned&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Owned();

  static Owned retaining(Id object) { return Owned(api().retain(object)); }

  Id get() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  Id object_ = nullptr;
};

Owned new_object(const char* class_name);
Owned new_string(const std::string& utf8);

/// Of an NSString and an NSError. Either may be null.
std::string text_of(Id string);
std::string describe_error(Id error);

/// The GPU's cores, which only the system's registry knows; 0 if it does not.
std::uint32_t count_gpu_cores();

}  // namespace crosswarp::apple
