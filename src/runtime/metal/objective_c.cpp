#include "runtime/metal/objective_c.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include "runtime/fail.hpp"

namespace crosswarp::apple {
namespace {

Api loaded;
bool forked = false;

/// Finds symbols in one of the system's frameworks and in what it links. Where there is no such
/// framework, it finds those that the process has.
class Framework {
 public:
  explicit Framework(std::string_view name) {
    const std::string path = fmt::format("/System/Library/Frameworks/{0}.framework/{0}", name);
    if (void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) library_ = library;
  }

  template <class Function>
  void find(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library_, symbol));
    is_complete &= function != nullptr;
  }

  bool is_complete = true;

 private:
  void* library_ = RTLD_DEFAULT;
};

}  // namespace

const char* const fork_advice =
    "this process was forked from one that had used Metal, which does not allow that\n"
    "  hint: start processes by spawning, or fork before the first use or listing of devices";

std::string start_metal() {
  Framework metal("Metal");
  Selector (*register_name)(const char*) = nullptr;
  metal.find(register_name, "sel_registerName");
  metal.find(loaded.find_class, "objc_getClass");
  metal.find(loaded.push_pool, "objc_autoreleasePoolPush");
  metal.find(loaded.pop_pool, "objc_autoreleasePoolPop");
  metal.find(loaded.copy_all_devices, "MTLCopyAllDevices");
  if (!metal.is_complete) return "Metal is not present: it needs a Mac with Apple silicon";
#define CROSSWARP_FIND(name, text, ...)         \
  metal.find(loaded.name.send, "objc_msgSend"); \
  loaded.name.selector = register_name(text);
  CROSSWARP_METAL_METHODS(CROSSWARP_FIND)
#undef CROSSWARP_FIND
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return "";
}

const Api& api() { return loaded; }

bool is_forked() { return forked; }

AutoreleasePool::AutoreleasePool() {
  if (forked) fail("metal cannot be used: {}", fork_advice);
  pool_ = loaded.push_pool();
}

Owned::~Owned() {
  if (!object_ || forked) return;
  void* pool = loaded.push_pool();  // An object's end may autorelease others.
  loaded.release(object_);
  loaded.pop_pool(pool);
}

Owned new_object(const char* class_name) {
  Owned object(loaded.init(loaded.alloc(loaded.find_class(class_name))));
  if (!object) fail<Error>("metal could not make an {}", class_name);
  return object;
}

Owned new_string(const std::string& utf8) {
  Owned string(
      loaded.init_string(loaded.alloc(loaded.find_class("NSString")), utf8.c_str(), utf8_encoding));
  if (!string) fail<Error>("metal takes only names and sources that are in UTF-8");
  return string;
}

std::string text_of(Id string) {
  const char* characters = string ? loaded.characters(string) : nullptr;
  return characters ? characters : "";
}

std::string describe_error(Id error) {
  std::string text = error ? text_of(loaded.error_text(error)) : "Metal gave no reason";
  while (text.ends_with('\n')) text.pop_back();
  return text;
}

std::uint32_t count_gpu_cores() {
  using Port = std::uint32_t;
  Id (*matching)(const char* class_name) = nullptr;
  Port (*find_service)(Port main_port, Id consumed_match) = nullptr;
  Id (*copy_property)(Port entry, Id key, const void* allocator, std::uint32_t options) = nullptr;
  int (*release)(Port) = nullptr;
  Framework registry("IOKit");
  registry.find(matching, "IOServiceMatching");
  registry.find(find_service, "IOServiceGetMatchingService");
  registry.find(copy_property, "IORegistryEntryCreateCFProperty");
  registry.find(release, "IOObjectRelease");
  const Port service = registry.is_complete ? find_service(0, matching("AGXAccelerator")) : 0;
  if (service == 0) return 0;
  const Owned cores(copy_property(service, new_string("gpu-core-count").get(), nullptr, 0));
  release(service);
  const bool is_number = cores && loaded.responds_to(cores.get(), loaded.as_unsigned.selector);
  return is_number ? static_cast<std::uint32_t>(loaded.as_unsigned(cores.get())) : 0;
}

}  // namespace crosswarp::apple
