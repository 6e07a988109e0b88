#include "python/body_launcher.hpp"

#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <utility>

#include "python/inputs.hpp"
#include "python/safety_options.hpp"
#include "python/values.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::python {
namespace {

/// Those that were left out, or are None and may be, are null.
struct Keywords {
  nb::handle inputs, output_shapes, output_dtypes, grid, threadgroup, template_arguments,
      init_value, verbose, stream, device, check, guards, time_limit, suppress;
};

struct Keyword {
  std::string_view name;
  nb::handle Keywords::* value;
  bool is_required = false;
};

constexpr std::array known_keywords = {Keyword{"inputs", &Keywords::inputs, true},
                                       Keyword{"output_shapes", &Keywords::output_shapes, true},
                                       Keyword{"output_dtypes", &Keywords::output_dtypes, true},
                                       Keyword{"grid", &Keywords::grid, true},
                                       Keyword{"threadgroup", &Keywords::threadgroup, true},
                                       Keyword{"template", &Keywords::template_arguments},
                                       Keyword{"init_value", &Keywords::init_value},
                                       Keyword{"verbose", &Keywords::verbose},
                                       Keyword{"stream", &Keywords::stream},
                                       Keyword{"device", &Keywords::device},
                                       Keyword{"check", &Keywords::check},
                                       Keyword{"guards", &Keywords::guards},
                                       Keyword{"time_limit", &Keywords::time_limit},
                                       Keyword{"suppress", &Keywords::suppress}};

Keywords keywords_of(const CallArguments& call, std::string_view kernel) {
  if (!call.positional.empty()) {
    fail("kernel '{}' takes its arguments by name, as in inputs=[...], but got {} by position",
         kernel, call.positional.size());
  }
  Keywords keywords;
  for (std::size_t i = 0; i < call.named.size(); ++i) {
    const auto found = std::ranges::find(known_keywords, call.name(i), &Keyword::name);
    if (found == known_keywords.end()) {
      std::vector<std::string_view> names(known_keywords.size());
      std::ranges::transform(known_keywords, names.begin(), &Keyword::name);
      fail("kernel '{}' has no option '{}'; it takes {}", kernel, call.name(i),
           fmt::join(names, ", "));
    }
    if (found->is_required || call.named[i] != Py_None) keywords.*found->value = call.named[i];
  }
  for (const Keyword& keyword : known_keywords) {
    if (keyword.is_required && !(keywords.*keyword.value)) {
      fail("kernel '{}': the call needs {}=", kernel, keyword.name);
    }
  }
  return keywords;
}

TemplateArgument template_value(nb::handle value, const Subject& subject) {
  constexpr std::string_view expected = "a dtype that kernels have, a bool or a 32-bit int";
  if (PyBool_Check(value.ptr())) return value.is(Py_True);
  if (PyLong_Check(value.ptr())) {
    const std::int64_t number = integer_from(value, subject);
    if (!std::in_range<int>(number)) subject.refuse(expected, value);
    return static_cast<int>(number);
  }
  if (const std::optional<KnownDtype> known = find_dtype(value)) return known->dtype;
  const nb::object number = subject.call(helpers().number_of, {value});
  if (!PyLong_Check(number.ptr())) subject.refuse(expected, value);
  return template_value(number, subject);
}

void read_template(nb::handle pairs, std::string_view kernel, BodyCall& call) {
  const Subject subject{kernel, "template"};
  constexpr std::string_view expected = "a list of (name, value) pairs";
  const Items items(pairs, subject, expected);
  call.template_arguments.reserve(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Items pair(items[i], subject, expected);
    if (pair.size() != 2) subject.refuse(expected, items[i]);
    const std::string_view name = text_from(pair[0], subject);
    call.template_arguments.emplace_back(
        name, template_value(pair[1], {kernel, "template argument", name}));
  }
}

/// The runtime refuses a list that is too long, once its entries have been read.
std::string_view name_at(const std::vector<std::string>& names, std::size_t index) {
  return index < names.size() ? std::string_view(names[index]) : "<extra>";
}

}  // namespace

BodyLauncher::BodyLauncher(const BodyKernelOptions& options, Language language)
    : kernel_(language == Language::cuda ? cuda_kernel(options) : metal_kernel(options)),
      name_(options.name),
      input_names_(options.input_names),
      output_names_(options.output_names) {}

nb::object BodyLauncher::call(const CallArguments& arguments) const {
  const Keywords given = keywords_of(arguments, name_);

  const Items objects(given.inputs, {name_, "inputs"}, "a list");
  const Items shapes(given.output_shapes, {name_, "output_shapes"}, "a list of shapes");
  const Items dtypes(given.output_dtypes, {name_, "output_dtypes"}, "a list of dtypes");

  Inputs inputs;
  BodyCall call{.grid = size_from(given.grid, {name_, "grid"}),
                .threadgroup = size_from(given.threadgroup, {name_, "threadgroup"})};
  call.inputs.reserve(objects.size());
  for (std::size_t i = 0; i < objects.size(); ++i) {
    call.inputs.push_back(inputs.convert(objects[i], {name_, "input", name_at(input_names_, i)}));
  }
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    call.output_shapes.push_back(
        shape_from(shapes[i], {name_, "output_shapes for", name_at(output_names_, i)}));
  }
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    call.output_dtypes.push_back(
        dtype_from(dtypes[i], {name_, "output_dtypes for", name_at(output_names_, i)}));
  }
  if (given.template_arguments) read_template(given.template_arguments, name_, call);
  if (given.init_value) call.init_value = scalar_from(given.init_value, {name_, "init_value"});
  if (given.device) call.device = text_from(given.device, {name_, "device"});
  for (const Keyword& keyword : known_keywords) {
    if (const nb::handle value = given.*keyword.value; value && !keyword.is_required)
      read_safety_option({name_, keyword.name}, value, call);
  }
  call.verbose = given.verbose && flag_from(given.verbose, {name_, "verbose"});

  nb::object lent = inputs.lend_outputs(call, {name_, "output_shapes"});
  std::vector<Array> outputs;
  {
    ReleasedGil released;
    call.poll = released.signal_poll();
    call.print = released.printer();
    call.warn = released.warner();
    outputs = kernel_(call);
  }
  if (!lent.is_none()) return lent;
  nb::list results;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    results.append(inputs.result(std::move(outputs[i]), {name_, "output", output_names_[i]}));
  }
  return results;
}

}  // namespace crosswarp::python
