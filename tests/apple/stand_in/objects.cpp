#include "apple/stand_in/objects.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "apple/stand_in/caller_types.hpp"

namespace stand_in {
namespace {

struct Method {
  std::string encoding;
  Implementation implementation;
};

struct Runtime {
  std::recursive_mutex mutex;
  std::unordered_set<void*> objects;
  std::map<std::string, Selector> selectors;
  std::map<std::pair<std::string, std::string>, Method> methods;
  std::map<std::string, Object*> classes;
  Control control;
};

Runtime& runtime() {
  static auto* state = new Runtime;  // Objects are released during exit too.
  return *state;
}

struct Pool {
  Pool* outer;
  std::vector<Object*> objects{};
};

thread_local Pool* innermost_pool = nullptr;
thread_local const Selector* current_selector = nullptr;

const Method* find_method(const Object& receiver, const std::string& selector) {
  for (const std::string& owner : {receiver.class_name, std::string("NSObject")}) {
    const auto found = runtime().methods.find({owner, selector});
    if (found != runtime().methods.end()) return &found->second;
  }
  return nullptr;
}

void define_root_class() {
  Methods{"NSObject"}("retain", [](Object& self) {
    retain(&self);
    return &self;
  })("release", [](Object& self) {
    release(&self);
  })("respondsToSelector:", [](Object& self, Selector* selector) {
    return find_method(self, selector->name) != nullptr;
  });
}

}  // namespace

Entry::Entry() {
  runtime().mutex.lock();
  if (!runtime().methods.empty()) return;
  define_root_class();
  define_foundation();
  define_device();
  define_libraries();
  define_commands();
}

Entry::~Entry() { runtime().mutex.unlock(); }

Control& control() { return runtime().control; }

int macos_version() {
  const char* version = std::getenv("STAND_IN_MACOS");
  return version ? std::stoi(version) : 15;
}

void violation(const std::string& what) {
  fmt::print(stderr, "Metal's stand-in: {}{}\n", what,
             current_selector ? ", in " + current_selector->name : "");
  std::abort();
}

Object::Object(std::string name) : class_name(std::move(name)) {
  runtime().objects.insert(this);
  ++control().alive[class_name];
}

Object* living(void* address) {
  require(address != nullptr, "an object is nil");
  require(runtime().objects.contains(address), "{} is no object", address);
  auto* object = static_cast<Object*>(address);
  require(object->references > 0, "an {} is used after its last release", object->class_name);
  return object;
}

void retain(Object* object) { ++living(object)->references; }

void release(Object* object) {
  if (--living(object)->references > 0) return;
  --control().alive[object->class_name];
  object->end();
}

void autorelease(Object* object) {
  require(innermost_pool != nullptr, "an {} is autoreleased with no pool in place, so it leaks",
          object->class_name);
  innermost_pool->objects.push_back(object);
}

void add_method(const std::string& class_name, const std::string& selector, std::string encoding,
                Implementation implementation) {
  runtime().methods[{class_name, selector}] = {std::move(encoding), std::move(implementation)};
  if (class_name.starts_with('+') && !runtime().classes.contains(class_name)) {
    runtime().classes[class_name] = new Object(class_name);
  }
}

}  // namespace stand_in

using namespace stand_in;

extern "C" {

CROSSWARP_API Selector* sel_registerName(const char* name) {
  const Entry entry;
  return &runtime().selectors.try_emplace(name, Selector{name}).first->second;
}

CROSSWARP_API Object* objc_getClass(const char* name) {
  const Entry entry;
  const auto found = runtime().classes.find(std::string("+") + name);
  return found == runtime().classes.end() ? nullptr : found->second;
}

CROSSWARP_API void* objc_autoreleasePoolPush() { return innermost_pool = new Pool{innermost_pool}; }

CROSSWARP_API void objc_autoreleasePoolPop(void* pool) {
  const Entry entry;
  require(pool != nullptr && pool == innermost_pool, "a pool is not this thread's innermost");
  for (Object* object : std::exchange(innermost_pool->objects, {})) release(object);
  delete std::exchange(innermost_pool, innermost_pool->outer);
}

CROSSWARP_API std::uintptr_t objc_msgSend(void* receiver, Selector* selector, ...) {
  const Entry entry;
  const Selector* outer = std::exchange(current_selector, selector);
  Object& self = *living(receiver);
  const Method* method = find_method(self, selector->name);
  require(method != nullptr, "{} does not recognise the selector", self.class_name);
  const std::string& callers = encoding_used_by_caller(selector->name);
  require(callers == method->encoding, "the caller's types are '{}', but the method's are '{}'",
          callers, method->encoding);
  // Any of Metal's methods may autorelease.
  require(innermost_pool != nullptr, "there is no autorelease pool");
  ++control().sent[selector->name];
  va_list arguments;
  va_start(arguments, selector);
  const std::uintptr_t result = method->implementation(self, &arguments);
  va_end(arguments);
  current_selector = outer;
  return result;
}

}  // extern "C"
