// A strict Objective-C runtime. What Apple's leaves undefined, or its validation layer asserts,
// ends the process with a message. Nothing here is shared with the code under test.
#pragma once

#include <fmt/format.h>

#include <cstdarg>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "apple/stand_in/control.hpp"

namespace stand_in {

using NSInteger = long;
using NSUInteger = unsigned long;

struct Selector {
  std::string name;
};
struct Block;

[[noreturn]] void violation(const std::string& what);

template <class... Arguments>
void require(bool holds, fmt::format_string<Arguments...> rule, Arguments&&... arguments) {
  if (!holds) violation(fmt::vformat(rule, fmt::make_format_args(arguments...)));
}

/// Its address is never used again, so that a message to a dead one is noticed.
struct Object {
  explicit Object(std::string name);
  Object(const Object&) = delete;
  virtual ~Object() = default;

  /// Gives up what it holds, when its last reference has gone.
  virtual void end() {}

  const std::string class_name;  ///< A class object's starts with '+'.
  std::int64_t references = 1;
};

void retain(Object* object);
void release(Object* object);
void autorelease(Object* object);

template <class T>
T* autoreleased(T* object) {
  autorelease(object);
  return object;
}

/// Checks that it is an object, and is alive.
Object* living(void* address);

/// An argument that may be nil.
template <class T>
struct Nullable {
  T* object;
};

struct String : Object {
  explicit String(std::string characters) : Object("NSString"), text(std::move(characters)) {}
  void end() override { std::string().swap(text); }

  std::string text;
  bool is_initialised = true;
};

struct Error : Object {
  Error(NSInteger number, std::string description)
      : Object("NSError"), code(number), text(std::move(description)) {}

  NSInteger code;
  std::string text;
};

/// Objective-C's encoding of a type, and how an argument of it is read.
template <class T>
struct Typed {
  static std::string encoding() {
    if constexpr (std::is_void_v<T>)
      return "v";
    else if constexpr (std::is_same_v<T, bool>)
      return "B";
    else if constexpr (std::is_same_v<T, NSInteger>)
      return "q";
    else if constexpr (std::is_same_v<T, NSUInteger>)
      return "Q";
    else if constexpr (std::is_same_v<T, const char*>)
      return "*";
    else if constexpr (std::is_same_v<T, void*>)
      return "^v";
    else if constexpr (std::is_same_v<T, const void*>)
      return "r^v";
    else if constexpr (std::is_same_v<T, Selector*>)
      return ":";
    else if constexpr (std::is_same_v<T, Block*>)
      return "@?";
    else if constexpr (std::is_same_v<T, Error**>)
      return "^@";
    else if constexpr (std::is_convertible_v<T, Object*>)
      return "@";
    else
      return T::encoding;
  }

  // Linux passes a variadic function's arguments as it does any other's.
  static T read(va_list* arguments) {
    if constexpr (std::is_same_v<T, bool>) {
      return (va_arg(*arguments, int) & 0xff) != 0;
    } else if constexpr (std::is_convertible_v<T, Object*>) {
      Object* object = living(va_arg(*arguments, void*));
      T typed = dynamic_cast<T>(object);
      require(typed != nullptr, "an argument is an {}, which is the wrong class",
              object->class_name);
      return typed;
    } else {
      return va_arg(*arguments, T);
    }
  }
};

template <class T>
struct Typed<Nullable<T>> {
  static std::string encoding() { return "@"; }
  static Nullable<T> read(va_list* arguments) {
    va_list ahead;
    va_copy(ahead, *arguments);
    const bool is_nil = va_arg(ahead, void*) == nullptr;
    va_end(ahead);
    return {is_nil ? va_arg(*arguments, T*) : Typed<T*>::read(arguments)};
  }
};

using Implementation = std::function<std::uintptr_t(Object& self, va_list* arguments)>;

void add_method(const std::string& class_name, const std::string& selector, std::string encoding,
                Implementation implementation);

template <class Result, class Self, class... Arguments>
void add_method(const std::string& class_name, const std::string& selector,
                Result (*function)(Self&, Arguments...)) {
  add_method(class_name, selector, (Typed<Result>::encoding() + ... + Typed<Arguments>::encoding()),
             [function](Object& self, [[maybe_unused]] va_list* list) -> std::uintptr_t {
               // Braces read the arguments in order.
               const std::tuple<Self&, Arguments...> all{static_cast<Self&>(self),
                                                         Typed<Arguments>::read(list)...};
               if constexpr (std::is_void_v<Result>) {
                 std::apply(function, all);
                 return 0;
               } else if constexpr (std::is_pointer_v<Result>) {
                 return reinterpret_cast<std::uintptr_t>(std::apply(function, all));
               } else {
                 return std::apply(function, all);
               }
             });
}

/// Adds methods to one class. Each is a lambda whose first parameter is the receiver.
struct Methods {
  template <class Lambda>
  const Methods& operator()(const std::string& selector, Lambda lambda) const {
    add_method(class_name, selector, +lambda);
    return *this;
  }

  std::string class_name;
};

int macos_version();

/// What an exported function holds while it runs.
class Entry {
 public:
  Entry();
  Entry(const Entry&) = delete;
  ~Entry();
};

void define_foundation();
void define_device();
void define_libraries();
void define_commands();

}  // namespace stand_in
