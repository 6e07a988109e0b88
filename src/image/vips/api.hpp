// The part of libvips 8.14 and of its GLib that we call, so that building needs neither.
// tests/image/test_libvips.py holds all of this against their headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace crosswarp::image::vips {

struct Image;
struct Source;
struct Target;
struct Value;

struct Rect {
  int left, top, width, height;
};

/// The leading members of a VipsRegion.
struct Region {
  void* parent_object[10];
  Image* image;
  Rect valid;
  int type;
  std::byte* data;
  int bytes_per_line;

  std::byte* row(int y) const { return data + std::ptrdiff_t{y - valid.top} * bytes_per_line; }
};

// X(our name, their name, value)
#define CROSSWARP_VIPS_CONSTANTS(X)                              \
  X(access_sequential, VIPS_ACCESS_SEQUENTIAL, 1)                \
  X(coding_none, VIPS_CODING_NONE, 0)                            \
  X(demand_strips, VIPS_DEMAND_STYLE_FATSTRIP, 1)                \
  X(fail_on_error, VIPS_FAIL_ON_ERROR, 2)                        \
  X(fail_on_warning, VIPS_FAIL_ON_WARNING, 3)                    \
  X(format_uint8, VIPS_FORMAT_UCHAR, 0)                          \
  X(format_uint16, VIPS_FORMAT_USHORT, 2)                        \
  X(format_float32, VIPS_FORMAT_FLOAT, 6)                        \
  X(space_grey, VIPS_INTERPRETATION_B_W, 1)                      \
  X(space_lab, VIPS_INTERPRETATION_LAB, 13)                      \
  X(space_cmyk, VIPS_INTERPRETATION_CMYK, 15)                    \
  X(space_short_lab, VIPS_INTERPRETATION_LABS, 21)               \
  X(space_rgb, VIPS_INTERPRETATION_sRGB, 22)                     \
  X(space_rgb16, VIPS_INTERPRETATION_RGB16, 25)                  \
  X(space_grey16, VIPS_INTERPRETATION_GREY16, 26)                \
  X(space_float_rgb, VIPS_INTERPRETATION_scRGB, 28)              \
  X(tiff_uncompressed, VIPS_FOREIGN_TIFF_COMPRESSION_NONE, 0)    \
  X(tiff_deflate, VIPS_FOREIGN_TIFF_COMPRESSION_DEFLATE, 2)      \
  X(tiff_no_predictor, VIPS_FOREIGN_TIFF_PREDICTOR_NONE, 1)      \
  X(tiff_differences, VIPS_FOREIGN_TIFF_PREDICTOR_HORIZONTAL, 2) \
  X(log_warnings, G_LOG_LEVEL_WARNING, 16)

#define CROSSWARP_DEFINE(name, their_name, value) inline constexpr int name = value;
CROSSWARP_VIPS_CONSTANTS(CROSSWARP_DEFINE)
#undef CROSSWARP_DEFINE

using Callback = void();
using FieldVisitor = void*(Image*, const char* name, Value*, void* context);
using Generator = int(Region*, void* sequence, void* a, void* b, int* stop);
using LogHandler = void(const char* domain, int level, const char* message, void* context);
using Release = void(void* context, void* closure);

// X(name, type)
#define CROSSWARP_VIPS_FUNCTIONS(X)                                                            \
  X(g_free, void(void*))                                                                       \
  X(g_log_remove_handler, void(const char*, unsigned))                                         \
  X(g_log_set_handler, unsigned(const char*, int, LogHandler*, void*))                         \
  X(g_object_unref, void(void*))                                                               \
  X(g_signal_connect_data, unsigned long(void*, const char*, Callback*, void*, Release*, int)) \
  X(vips_cache_get_max, int())                                                                 \
  X(vips_cache_set_max, void(int))                                                             \
  X(vips_call, int(const char*, ...))                                                          \
  X(vips_error_buffer_copy, char*())                                                           \
  X(vips_image_generate, int(Image*, void*, Generator*, void*, void*, void*))                  \
  X(vips_image_get_bands, int(const Image*))                                                   \
  X(vips_image_get_blob, int(const Image*, const char*, const void**, std::size_t*))           \
  X(vips_image_get_format, int(const Image*))                                                  \
  X(vips_image_get_height, int(const Image*))                                                  \
  X(vips_image_get_int, int(const Image*, const char*, int*))                                  \
  X(vips_image_get_interpretation, int(const Image*))                                          \
  X(vips_image_get_typeof, std::size_t(const Image*, const char*))                             \
  X(vips_image_get_width, int(const Image*))                                                   \
  X(vips_image_get_xres, double(const Image*))                                                 \
  X(vips_image_get_yres, double(const Image*))                                                 \
  X(vips_image_init_fields, void(Image*, int, int, int, int, int, int, double, double))        \
  X(vips_image_map, void*(Image*, FieldVisitor*, void*))                                       \
  X(vips_image_new, Image*())                                                                  \
  X(vips_image_pipelinev, int(Image*, int, ...))                                               \
  X(vips_image_remove, int(Image*, const char*))                                               \
  X(vips_image_set, void(Image*, const char*, Value*))                                         \
  X(vips_image_set_blob_copy, void(Image*, const char*, const void*, std::size_t))             \
  X(vips_image_set_int, void(Image*, const char*, int))                                        \
  X(vips_init, int(const char*))                                                               \
  X(vips_region_new, Region*(Image*))                                                          \
  X(vips_region_prepare, int(Region*, const Rect*))                                            \
  X(vips_source_custom_new, Source*())                                                         \
  X(vips_target_custom_new, Target*())                                                         \
  X(vips_target_end, int(Target*))                                                             \
  X(vips_version, int(int))

struct Api {
  template <class Function>
  using Pointer = Function*;

#define CROSSWARP_DECLARE(name, ...) Pointer<__VA_ARGS__> name;
  CROSSWARP_VIPS_FUNCTIONS(CROSSWARP_DECLARE)
#undef CROSSWARP_DECLARE
};

}  // namespace crosswarp::image::vips
