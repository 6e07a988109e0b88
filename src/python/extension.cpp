// crosswarp._core. The package's Python files check the types of all that they pass to it.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "crosswarp/translate.hpp"
#include "python/array_type.hpp"
#include "python/body_launcher.hpp"
#include "python/device_arrays.hpp"
#include "python/image.hpp"
#include "python/launcher.hpp"
#include "python/operations.hpp"
#include "python/scatter.hpp"
#include "python/values.hpp"
#include "runtime/fail.hpp"
#include "runtime/module_state.hpp"

namespace crosswarp::python {
namespace {

using namespace nb::literals;

std::string string_of(nb::handle bytes) {
  const auto checked_bytes = nb::cast<nb::bytes>(bytes);
  return {checked_bytes.c_str(), checked_bytes.size()};
}

std::string_view string_view_of(nb::handle text) { return nb::cast<std::string_view>(text); }

nb::str text_of(std::string_view text) {
  return nb::str(checked(PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace")));
}

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

nb::tuple tuple_of(Size3 size) { return nb::make_tuple(size.x, size.y, size.z); }

nb::dict fields_of(const Parameter& parameter) {
  constexpr const char* kinds[] = {"array", "value", "group_memory"};
  nb::dict fields;
  fields["name"] = text_of(parameter.name);
  fields["type"] = text_of(parameter.type);
  fields["kind"] = kinds[static_cast<int>(parameter.kind)];
  fields["dtype"] = parameter.dtype ? nb::cast(name_of(*parameter.dtype)) : nb::none();
  fields["components"] = parameter.components;
  fields["element_bytes"] = parameter.element_bytes;
  fields["alignment"] = parameter.alignment;
  fields["written"] = parameter.written;
  return fields;
}

nb::list fields_of(std::span<const Parameter> parameters) {
  nb::list list;
  for (const Parameter& parameter : parameters) list.append(fields_of(parameter));
  return list;
}

nb::dict fields_of(const Occupancy& occupancy) {
  nb::dict fields;
  fields["groups_per_unit"] = occupancy.groups_per_unit;
  fields["resident_groups"] = occupancy.resident_groups;
  fields["fraction"] = occupancy.fraction;
  return fields;
}

nb::dict fields_of(const KernelInfo& info) {
  nb::dict fields;
  fields["name"] = text_of(info.name);
  fields["language"] = info.language == Language::cuda ? "cuda" : "metal";
  fields["parameters"] = fields_of(info.parameters);
  fields["variables"] = fields_of(info.variables);
  fields["max_group_size"] = info.max_group_size;
  fields["best_group_size"] = info.best_group_size;
  fields["shared_bytes"] = info.shared_bytes;
  fields["private_bytes"] = info.private_bytes;
  fields["registers"] = info.registers;
  fields["occupancy"] = fields_of(info.occupancy);
  return fields;
}

nb::dict fields_of(const DeviceInfo& device) {
  nb::dict fields;
  fields["name"] = device.name;
  fields["model"] = text_of(device.model);
  fields["compute_units"] = device.compute_units;
  fields["warp_size"] = device.warp_size;
  fields["max_group_size"] = device.max_group_size;
  fields["max_threads_per_axis"] = device.max_threads_per_axis;
  fields["max_shared_bytes"] = device.max_shared_bytes;
  fields["max_private_bytes"] = device.max_private_bytes;
  fields["memory_bytes"] = device.memory_bytes;
  return fields;
}

MathMode math_mode_named(std::string_view name) {
  if (name == "safe") return MathMode::safe;
  if (name == "relaxed") return MathMode::relaxed;
  if (name == "fast") return MathMode::fast;
  fail("math_mode expects 'safe', 'relaxed' or 'fast', but got '{}'", name);
}

Language language_named(std::string_view name) {
  if (name == "metal") return Language::metal;
  if (name == "cuda") return Language::cuda;
  fail("language expects 'metal' or 'cuda', but got '{}'", name);
}

/// Reads a crosswarp._source.Source.
CompileOptions options_of(nb::handle source) {
  CompileOptions options{.language = language_named(string_view_of(source.attr("language"))),
                         .math_mode = math_mode_named(string_view_of(source.attr("math_mode"))),
                         .strict = nb::cast<bool>(source.attr("strict"))};
  options.defines = nb::cast<std::map<std::string, std::string>>(source.attr("defines"));
  for (const nb::handle folder : source.attr("include_dirs")) {
    options.include_dirs.emplace_back(string_of(folder));
  }
  for (const auto [key, value] : nb::cast<nb::dict>(source.attr("constants"))) {
    const auto name = nb::cast<std::string>(key);
    options.constants.emplace(name, scalar_from(value, {"", "constant", name}));
  }
  return options;
}

/// Gives the module and its headers.
nb::tuple compile_source(nb::handle given) {
  Source source{.text = string_of(given.attr("text")),
                .name = string_of(given.attr("name")),
                .directory = string_of(given.attr("directory")),
                .options = options_of(given)};
  if (const nb::object carried = given.attr("headers"); !carried.is_none()) {
    source.headers.emplace();
    for (const auto [path, text] : nb::cast<nb::dict>(carried)) {
      source.headers->emplace(string_of(path), string_of(text));
    }
  }
  auto [module, headers] = without_gil([&] { return load_with_headers(std::move(source)); });
  nb::dict files;
  for (const auto& [path, text] : headers) {
    files[nb::bytes(path.data(), path.size())] = nb::bytes(text.data(), text.size());
  }
  return nb::make_tuple(std::move(module), files);
}

nb::bytes translate_source(nb::handle given, bool is_file, std::vector<std::string> kernels,
                           bool narrow_double) {
  const CompileOptions compiling = options_of(given);
  const TranslateOptions options{.kernels = std::move(kernels),
                                 .defines = compiling.defines,
                                 .include_dirs = compiling.include_dirs,
                                 .narrow_double = narrow_double};
  const std::string source = string_of(given.attr(is_file ? "name" : "text"));
  const std::string text = without_gil(
      [&] { return is_file ? translate_file(source, options) : translate(source, options); });
  return nb::bytes(text.data(), text.size());
}

void add_modules(nb::module_& module) {
  nb::class_<Launcher, CallHandler>(module, "Launcher")
      .def_prop_ro("parameters",
                   [](const Launcher& self) {
                     return fields_of(
                         Kernel::State::of(self.kernel()).lowered.signature.callers_parameters());
                   })
      .def("info",
           [](const Launcher& self, std::string_view device) {
             return fields_of(without_gil([&] { return self.kernel().info(device); }));
           })
      .def(
          "occupancy",
          [](const Launcher& self, nb::handle group_size, nb::handle shared_bytes,
             std::string_view device) {
            const Kernel& kernel = self.kernel();
            const std::int64_t threads = integer_from(group_size, {kernel.name(), "group_size"});
            const std::int64_t bytes = integer_from(shared_bytes, {kernel.name(), "shared_bytes"});
            return fields_of(without_gil([&] { return kernel.occupancy(threads, bytes, device); }));
          },
          "group_size"_a.none(), "shared_bytes"_a.none(), "device"_a)
      .def(
          "launch_config",
          [](const Launcher& self, nb::handle threads, std::string_view device) {
            const Kernel& kernel = self.kernel();
            const LaunchConfig config =
                kernel.launch_config(size_from(threads, {kernel.name(), "total_threads"}), device);
            return nb::make_tuple(tuple_of(config.groups), tuple_of(config.group_size));
          },
          "total_threads"_a.none(), "device"_a);
  nb::class_<Module>(module, "Module")
      .def_prop_ro("kernel_names", &Module::kernel_names)
      .def_prop_ro("variable_names", &Module::variable_names)
      .def("variable",
           [](const Module& self, std::string_view name) {
             return without_gil([&] { return self.variable(name); });
           })
      .def("launcher", [](const Module& self, std::string_view name) {
        const ReleasedGil released;
        return Launcher(self[name]);
      });
  module.def("compile", compile_source);
  module.def("translate", translate_source);
}

void add_body_kernels(nb::module_& module) {
  const nb::class_<BodyLauncher, CallHandler> launcher_type(module, "BodyLauncher");
  module.def(
      "body_kernel",
      [](std::string name, std::vector<std::string> input_names,
         std::vector<std::string> output_names, std::string source, std::string header,
         bool ensure_row_contiguous, bool atomic_outputs, std::string_view math_mode,
         nb::handle shared_memory, bool strict, std::string_view language) {
        const std::int64_t shared_bytes = integer_from(shared_memory, {name, "shared_memory"});
        return BodyLauncher({std::move(name), std::move(input_names), std::move(output_names),
                             std::move(source), std::move(header), ensure_row_contiguous,
                             atomic_outputs, math_mode_named(math_mode), shared_bytes, strict},
                            language_named(language));
      },
      "name"_a, "input_names"_a, "output_names"_a, "source"_a, "header"_a,
      "ensure_row_contiguous"_a, "atomic_outputs"_a = false, "math_mode"_a = "safe",
      "shared_memory"_a.none() = 0, "strict"_a = false, "language"_a);
}

nb::list device_fields() {
  nb::list list;
  for (const DeviceInfo& device : devices()) list.append(fields_of(device));
  return list;
}

void add_all(nb::module_& module) {
  // Daemon threads and other libraries' caches may rightly hold our objects at exit.
  nb::set_leak_warnings(false);
  connect_to_interpreter();
  add_callable_type(module);
  add_array_type(module);
  add_device_arrays(module);
  add_modules(module);
  add_operations(module);
  add_body_kernels(module);
  add_image(module);
  add_scatter(module);
  module.def("devices", device_fields);
  module.attr("version") = version();
}

}  // namespace
}  // namespace crosswarp::python

NB_MODULE(_core, module) { crosswarp::python::add_all(module); }
