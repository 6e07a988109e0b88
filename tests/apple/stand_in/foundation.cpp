// Foundation, and IOKit's registry.
#include <algorithm>
#include <bit>

#include "apple/stand_in/objects.hpp"

namespace stand_in {
namespace {

struct NSOperatingSystemVersion {
  static constexpr const char* encoding = "{qqq}";
  NSInteger parts[3];
};

bool is_utf8(std::string_view text) {
  int expected = 0;
  for (const unsigned char byte : text) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (expected > 0) || ones > 4) return false;
    expected = ones == 1 ? expected - 1 : std::max(ones - 1, 0);
  }
  return expected == 0;
}

constexpr std::uint32_t gpu_service = 0x1303;

}  // namespace

void define_foundation() {
  Methods{"+NSString"}("alloc", [](Object&) {
    auto* string = new String("");
    string->is_initialised = false;
    return string;
  });
  const Methods string{"NSString"};
  string("initWithCString:encoding:",
         [](String& self, const char* characters, NSUInteger encoding) -> String* {
           require(!std::exchange(self.is_initialised, true), "a string is initialised twice");
           require(encoding == 4, "the encoding is not UTF-8");
           self.text = characters;
           if (is_utf8(self.text)) return &self;
           release(&self);
           return nullptr;
         });
  string("UTF8String", [](String& self) { return self.text.c_str(); });

  const Methods error{"NSError"};
  error("code", [](Error& self) { return self.code; });
  error("localizedDescription", [](Error& self) { return autoreleased(new String(self.text)); });

  Methods{"NSNumber"}("unsignedIntegerValue", [](Object&) { return NSUInteger{10}; });

  Methods{"+NSProcessInfo"}("processInfo",
                            [](Object&) { return autoreleased(new Object("NSProcessInfo")); });
  Methods{"NSProcessInfo"}("isOperatingSystemAtLeastVersion:",
                           [](Object&, NSOperatingSystemVersion version) {
                             return macos_version() >= version.parts[0];
                           });
}

}  // namespace stand_in

using namespace stand_in;

extern "C" {

CROSSWARP_API Object* IOServiceMatching(const char* name) {
  const Entry entry;
  return new String(name);
}

CROSSWARP_API std::uint32_t IOServiceGetMatchingService(std::uint32_t, String* matching) {
  const Entry entry;
  const bool is_gpu = matching->text == "AGXAccelerator";
  release(matching);
  control().alive["io_service_t"] += is_gpu;
  return is_gpu ? gpu_service : 0;
}

CROSSWARP_API Object* IORegistryEntryCreateCFProperty(std::uint32_t service, String* key,
                                                      const void*, std::uint32_t) {
  const Entry entry;
  living(key);
  return service == gpu_service && key->text == "gpu-core-count" ? new Object("NSNumber") : nullptr;
}

CROSSWARP_API int IOObjectRelease(std::uint32_t service) {
  const Entry entry;
  require(service == gpu_service && control().alive["io_service_t"]-- > 0,
          "a service is released too often");
  return 0;
}

}  // extern "C"
