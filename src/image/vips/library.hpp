// Finds and loads libvips, and takes its errors and warnings.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/export.hpp"
#include "image/vips/api.hpp"

namespace crosswarp::image::vips {

/// Names the library to load unless CROSSWARP_LIBVIPS does, or one is loaded already.
CROSSWARP_API void prefer_library(const std::filesystem::path& library);

/// Loads libvips, or throws Error. While one exists, libvips prints no warnings and caches no
/// operations, which would keep files open. Other users of libvips get their settings back.
class Session {
 public:
  Session();
  Session(const Session&) : Session() {}
  Session& operator=(const Session&) = delete;
  ~Session();
};

/// All that follows needs a Session.
const Api& api();
bool is_at_least(int major, int minor);

/// Whether it holds its own GLib, zlib and codecs, as that of pyvips-binary does.
bool is_self_contained();

struct Unreference {
  void operator()(void* object) const { api().g_object_unref(object); }
};

template <class Object>
using Reference = std::unique_ptr<Object, Unreference>;

/// The warnings given on this thread since the last call.
std::vector<std::string> take_warnings();

/// Why the last call failed, on one line. Some codecs give the cause as a warning.
std::string take_error();

std::optional<int> integer_field(const Image* image, const char* name);
std::optional<std::string_view> blob_field(const Image* image, const char* name);

}  // namespace crosswarp::image::vips
