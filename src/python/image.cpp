#include "python/image.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "crosswarp/image.hpp"
#include "image/vips/library.hpp"
#include "python/inputs.hpp"

namespace crosswarp::python {
namespace {

using namespace nb::literals;

std::filesystem::path path_of(const nb::bytes& name) {
  return std::string(name.c_str(), name.size());
}

/// A file's name comes as bytes.
image::Image image_of(nb::handle object, Inputs& arrays, const Subject& subject) {
  if (nb::isinstance<nb::bytes>(object)) return path_of(nb::borrow<nb::bytes>(object));
  return arrays.convert(object, subject);
}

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
  const Subject input_subject{"", "argument", "input"}, output_subject{"", "argument", "output"};
  Inputs arrays;
  const image::Image source = image_of(input, arrays, input_subject);
  std::optional<image::Image> destination;
  if (!output.is_none()) destination = image_of(output, arrays, output_subject);
  image::Options options = options_of(given);
  std::optional<Array> result;
  {
    ReleasedGil released;
    options.poll = released.signal_poll();
    options.print = released.printer();
    if (!progress.is_none()) {
      options.progress = [&](double share) {
        released.with_gil([&] { call(progress, {nb::float_(share)}); });
      };
    }
    if (destination) {
      image::process(source, *destination, expression, options);
    } else {
      result = image::processed(source, expression, options);
    }
  }
  if (result) return arrays.result(std::move(*result), output_subject);
  if (std::holds_alternative<Array>(*destination)) arrays.note_written(output, output_subject);
  return nb::none();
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
