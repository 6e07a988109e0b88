// MTLDevice and its buffers.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "apple/stand_in/metal.hpp"

namespace stand_in {
namespace {

constexpr NSUInteger max_buffer_length = 6UL << 30;

struct Devices : Object {
  Devices() : Object("NSArray") {}
  void end() override {
    for (Device* device : devices) release(device);
  }

  std::vector<Device*> devices;
};

bool may_make_buffer(NSUInteger length, NSUInteger options) {
  require(options == 0, "the options are not shared storage with hazard tracking");
  require(length > 0 && length <= max_buffer_length, "a buffer cannot have {} bytes", length);
  if (control().refused_buffers == 0) return true;
  --control().refused_buffers;
  return false;
}

Buffer* new_buffer(Device&, NSUInteger length, NSUInteger options) {
  if (!may_make_buffer(length, options)) return nullptr;
  const int file = memfd_create("buffer", MFD_CLOEXEC);
  require(file >= 0 && ftruncate(file, static_cast<off_t>(length)) == 0, "there is no memory");
  auto* buffer = new Buffer;
  buffer->length = length;
  for (std::byte** address : {&buffer->contents, &buffer->on_gpu}) {
    void* pages = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    require(pages != MAP_FAILED, "there is no memory");
    *address = static_cast<std::byte*>(pages);
  }
  close(file);
  return buffer;
}

Buffer* new_buffer_over(Device&, const void* bytes, NSUInteger length, NSUInteger options,
                        Block* deallocator) {
  const auto page = static_cast<NSUInteger>(sysconf(_SC_PAGESIZE));
  require(reinterpret_cast<std::uintptr_t>(bytes) % page == 0 && length % page == 0,
          "the memory is not whole pages");
  require(msync(const_cast<void*>(bytes), length, MS_ASYNC) == 0, "a page is not mapped");
  require(deallocator == nullptr, "the stand-in cannot call a block");
  if (!may_make_buffer(length, options)) return nullptr;
  auto* buffer = new Buffer;
  buffer->contents = buffer->on_gpu = static_cast<std::byte*>(const_cast<void*>(bytes));
  buffer->length = length;
  return buffer;
}

bool supports_family(Device& self, NSInteger family) {
  if (family == 5002) return self.is_apples && macos_version() >= 26;
  require(family >= 1001 && family <= 1009, "{} is none of Apple's families", family);
  return self.is_apples && family <= 1007;
}

}  // namespace

void Buffer::end() {
  if (contents == on_gpu) return;
  munmap(contents, length);
  munmap(on_gpu, length);
}

void define_device() {
  const Methods array{"NSArray"};
  array("count", [](Devices& self) { return NSUInteger{self.devices.size()}; });
  array("objectAtIndex:", [](Devices& self, NSUInteger index) {
    require(index < self.devices.size(), "the index is out of range");
    return self.devices[index];
  });

  const Methods device{"MTLDevice"};
  device("name", [](Device& self) {
    return autoreleased(new String(self.is_apples ? "Stand-in for an Apple GPU" : "Intel Iris"));
  });
  device("supportsFamily:", supports_family);
  device("maxThreadgroupMemoryLength", [](Device&) { return max_threadgroup_memory; });
  device("maxBufferLength", [](Device&) { return max_buffer_length; });
  device("recommendedMaxWorkingSetSize", [](Device&) { return NSUInteger{8} << 30; });
  device("newBufferWithLength:options:", new_buffer);
  device("newBufferWithBytesNoCopy:length:options:deallocator:", new_buffer_over);

  const Methods buffer{"MTLBuffer"};
  buffer("contents", [](Buffer& self) { return static_cast<void*>(self.contents); });
  buffer("gpuAddress", [](Buffer& self) { return reinterpret_cast<NSUInteger>(self.on_gpu); });
}

}  // namespace stand_in

extern "C" CROSSWARP_API stand_in::Object* MTLCopyAllDevices() {
  using namespace stand_in;
  const Entry entry;
  const char* chosen = std::getenv("STAND_IN_GPU");
  const std::string_view gpu = chosen ? chosen : "apple";
  auto* all = new Devices;
  if (gpu != "none") all->devices.push_back(new Device(gpu == "apple"));
  return all;
}
