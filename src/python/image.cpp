#include "python/image.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "crosswarp/image.hpp"
#include "image/vips/library.hpp"
#include "python/borrowed_arrays.hpp"

namespace crosswarp::python {
namespace {

using namespace nb::literals;

std::filesystem::path path_of(const nb::bytes& name) {
  return std::string(name.c_str(), name.size());
}

/// A file's name, which comes as bytes, or an array of any library.
class GivenImage {
 public:
  GivenImage(nb::handle object, std::string_view role) {
    if (nb::isinstance<nb::bytes>(object)) {
      image = path_of(nb::borrow<nb::bytes>(object));
      return;
    }
    const Subject subject{"", "argument", role};
    borrowed = borrow_array(object, subject);
    if (!borrowed.array || borrowed.record_bytes != 0) {
      subject.refuse("a file's name or an array of numbers", object);
    }
    image = *borrowed.array;
  }

  image::Image image;
  BorrowedArray borrowed{nb::none(), {}, nb::none(), nb::none(), nb::none()};
};

image::Options options_of(const nb::dict& given) {
  const auto text = [&](const char* name) { return nb::cast<std::string>(given[name]); };
  const auto count = [&](const char* name) { return nb::cast<std::optional<int>>(given[name]); };
  return {.radius = nb::cast<int>(given["radius"]),
          .edge = edge_named(text("edge")),
          .numbers = nb::cast<std::map<std::string, double>>(given["numbers"]),
          .channels = image::channels_named(text("channels")),
          .quality = count("quality"),
          .compression = count("compression"),
          .page = count("page"),
          .max_pixels = nb::cast<std::int64_t>(given["max_pixels"]),
          .device = text("device")};
}

/// Gives the new array if there is no `output`, else None.
nb::object process(nb::handle input, nb::handle output, const std::string& expression,
                   nb::handle progress, const nb::dict& given) {
  const GivenImage source(input, "input");
  std::optional<GivenImage> destination;
  if (!output.is_none()) destination.emplace(output, "output");
  image::Options options = options_of(given);
  std::optional<Array> result;
  {
    ReleasedGil released;
    options.poll = released.signal_poll();
    if (!progress.is_none()) {
      options.progress = [&](double share) {
        released.with_gil([&] { call(progress, {nb::float_(share)}); });
      };
    }
    if (destination) {
      image::process(source.image, destination->image, expression, options);
    } else {
      result = image::processed(source.image, expression, options);
    }
  }
  if (destination) {
    if (!destination->borrowed.after_write.is_none()) call(destination->borrowed.after_write);
    return nb::none();
  }
  nb::object own = nb::cast(std::move(*result));
  return source.borrowed.library.is_none() ? own : call(source.borrowed.library, {own});
}

}  // namespace

void add_image(nb::module_& module) {
  module.def("process_image", process, "input"_a.none(), "output"_a.none(), "expression"_a,
             "progress"_a.none(), "options"_a);
  module.def("prefer_libvips",
             [](const nb::bytes& file) { image::vips::prefer_library(path_of(file)); });
  module.attr("default_max_pixels") = image::Options().max_pixels;
}

}  // namespace crosswarp::python
