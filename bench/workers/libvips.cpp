// libvips_worker gain|formula|blur|repeat IN OUT[OPTIONS]: the image jobs in libvips's own
// operations. It loads the same library as Crosswarp does. With no arguments, it prints the
// version.
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "image/vips/api.hpp"

namespace {

namespace vips = crosswarp::image::vips;
using vips::Image;

template <class Function>
Function* find(const char* name) {
  const char* chosen = std::getenv("CROSSWARP_LIBVIPS");
  static void* library = dlopen(chosen && *chosen ? chosen : "libvips.so.42", RTLD_LAZY);
  void* address = library == nullptr ? nullptr : dlsym(library, name);
  if (address == nullptr) {
    std::fprintf(stderr, "%s\n", dlerror());
    std::exit(1);
  }
  return reinterpret_cast<Function*>(address);
}

void require(bool success) {
  if (success) return;
  std::fputs(find<const char*()>("vips_error_buffer")(), stderr);
  std::exit(1);
}

template <class... Arguments>
Image* apply(const char* operation, Image* input, Arguments... arguments) {
  Image* result = nullptr;
  require(find<int(const char*, ...)>("vips_call")(operation, input, &result, arguments...,
                                                   nullptr) == 0);
  return result;
}

Image* matrix(const std::array<double, 9>& values) {
  return find<Image*(int, int, const double*, int)>("vips_image_new_matrix_from_array")(
      3, 3, values.data(), 9);
}

Image* gain(Image* image) {
  const auto number = find<void*(int, ...)>("vips_array_double_newv");
  return apply("linear", image, number(1, 1.1), number(1, -0.05 * 255 + 0.5), "uchar", 1);
}

Image* formula(Image* image) {
  constexpr std::array luma = {0.299, 0.587, 0.114};
  std::array<double, 9> saturation{};
  for (int i = 0; i < 9; ++i) saturation[i] = -0.4 * luma[i % 3] + (i % 4 == 0 ? 1.4 : 0);
  return gain(apply("recomb", image, matrix(saturation)));
}

Image* blur(Image* image) {
  Image* box = matrix({1, 1, 1, 1, 1, 1, 1, 1, 1});
  find<void(Image*, const char*, double)>("vips_image_set_double")(box, "scale", 9);
  constexpr int integer_precision = 0;  // Its vector path.
  return apply("conv", image, box, "precision", integer_precision);
}

}  // namespace

int main(int argc, char** argv) {
  require(find<int(const char*)>("vips_init")(argv[0]) == 0);
  if (argc != 4)
    return std::printf("libvips %s\n", find<const char*()>("vips_version_string")()) < 0 ? 1 : 0;
  const std::string_view job = argv[1];
  Image* image = find<Image*(const char*, ...)>("vips_image_new_from_file")(
      argv[2], job == "repeat" ? nullptr : "access", vips::access_sequential, nullptr);
  require(image != nullptr);
  if (job == "gain") image = gain(image);
  if (job == "formula") image = formula(image);
  if (job == "blur") image = blur(image);
  if (job == "repeat") image = apply("embed", image, 0, 0, 7000, 65'500, "extend", 2);
  require(find<int(Image*, const char*, ...)>("vips_image_write_to_file")(image, argv[3],
                                                                          nullptr) == 0);
}
