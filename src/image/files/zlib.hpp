// zlib, loaded on first use, so that the runtime itself does not need it.
#pragma once

#include <dlfcn.h>
#include <zlib.h>

#include <cstdint>
#include <string_view>

#include "runtime/fail.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::image {

struct Zlib {
  template <class Function>
  Function* find(const char* name) const {
    void* address = handle == nullptr ? nullptr : dlsym(handle, name);
    if (address == nullptr) fail<Error>("this PNG needs zlib; install {}", file);
    return reinterpret_cast<Function*>(address);
  }

  std::string file = platform::installed_library("z", 1);
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
#define CROSSWARP_FIND(name) find<decltype(::name)>(#name)
  decltype(&inflateInit_) inflate_start = CROSSWARP_FIND(inflateInit_);
  decltype(&inflate) inflate_step = CROSSWARP_FIND(inflate);
  decltype(&inflateEnd) inflate_end = CROSSWARP_FIND(inflateEnd);
  decltype(&deflateInit2_) deflate_start = CROSSWARP_FIND(deflateInit2_);
  decltype(&deflate) deflate_step = CROSSWARP_FIND(deflate);
  decltype(&deflateEnd) deflate_end = CROSSWARP_FIND(deflateEnd);
  decltype(&compress) deflate_whole = CROSSWARP_FIND(compress);
  decltype(&crc32) crc = CROSSWARP_FIND(crc32);
  decltype(&adler32) adler = CROSSWARP_FIND(adler32);
  decltype(&adler32_combine) join_adlers = CROSSWARP_FIND(adler32_combine);
#undef CROSSWARP_FIND
};

inline const Zlib& zlib() {
  static const Zlib loaded;
  return loaded;
}

/// `checksum` is `zlib().crc` or `zlib().adler`.
inline std::uint32_t extend(decltype(&crc32) checksum, std::uint32_t sum, std::string_view bytes) {
  return checksum(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace crosswarp::image
