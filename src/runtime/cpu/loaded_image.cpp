#include "runtime/cpu/loaded_image.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "runtime/fail.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::cpu {
namespace {

void apply(const Fixup& fixup, std::byte* start) {
  const void* address = fixup.symbol.empty() ? start : dlsym(RTLD_DEFAULT, fixup.symbol.c_str());
  if (address == nullptr) {
    fail<CompileError>("internal error: generated code calls '{}', which this system does not have",
                       fixup.symbol);
  }
  std::uint64_t word = 0;
  std::memcpy(&word, start + fixup.offset, sizeof word);
  word += reinterpret_cast<std::uintptr_t>(address);
  std::memcpy(start + fixup.offset, &word, sizeof word);
}

}  // namespace

// Delegating makes the destructor run if this throws.
LoadedImage::LoadedImage(const Image& image) : LoadedImage() {
  pages_ = platform::map_pages(image.bytes.size());
  if (pages_.empty()) fail<Error>("out of memory for {} bytes of code", image.bytes.size());
  std::memcpy(pages_.data(), image.bytes.data(), image.bytes.size());
  for (const Fixup& fixup : image.fixups) apply(fixup, pages_.data());
  if (!platform::make_executable(pages_)) {
    const std::string cause = std::generic_category().message(errno);
    fail<Error>("this process may not run generated code: {}", cause);
  }
  entry_ = reinterpret_cast<Entry>(pages_.data() + image.entry_offset);
  scratch_bytes_ = image.scratch_bytes;
  stack_bytes_ = image.stack_bytes;
  batch_groups_ = std::max(image.batch_groups, 1U);
  fault_sites_ = image.fault_sites;
  loop_locations_ = image.loop_locations;
  check_sites_ = image.check_sites;
}

LoadedImage::~LoadedImage() {
  if (!pages_.empty()) platform::unmap_pages(pages_);
}

}  // namespace crosswarp::cpu
