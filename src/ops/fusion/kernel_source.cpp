#include "ops/fusion/kernel_source.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/embedded_files.hpp"
#include "ops/generated_kernel.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::ops {
namespace {

using Texts = std::vector<std::string>;

/// What each of the formula's inputs adds to the source.
struct InputParts {
  InputParts(const Formula& formula, const Variant& variant) {
    auto array = variant.arrays.begin();
    for (const Input& input : formula.inputs) {
      const std::size_t id = types.size();
      std::string type(metal_type(input.dtype));
      if (input.role == Role::number) {
        numbers.push_back(fmt::format("alignas(8) {} number{};", type, id));
        arguments.push_back(fmt::format("values.number{}", id));
      } else if (input.role == Role::index) {
        type = "cw::Index";
        bounds.push_back(fmt::format("values.bounds{}.hold(at[{}])", bounds.size(), track));
        arguments.push_back(fmt::format("at[{}]", track++));
      } else {
        type = add_array(input, *array++, formula.edge, type);
      }
      types.push_back(fmt::format("using __cw_input_{} = {};", id, type));
    }
    if (layouts.empty()) return;
    for (std::size_t i = 0; i < bounds.size(); ++i)
      layouts.push_back(fmt::format("Bounds bounds{};", i));
  }

  /// Gives the type that the formula sees.
  std::string add_array(const Input& input, ArrayType array, Edge edge, const std::string& value) {
    const std::size_t id = types.size();
    pointers.push_back(fmt::format("const device {}* array{}", metal_type(array.dtype), id));
    pointer_names.push_back(fmt::format("array{}", id));
    if (input.role == Role::element) {
      arguments.push_back(fmt::format("convert<{}>(array{}[at[{}]])", value, id, track++));
      return value;
    }
    layouts.push_back(fmt::format("{}Layout<{}> layout{};", layouts.empty() ? "alignas(8) " : "",
                                  array.rank, id));
    if (input.is_window) {
      layouts.push_back(fmt::format("Window<{}> window{};", array.rank, id));
      arguments.push_back(
          fmt::format("{{{{array{0}, &values.layout{0}, true}}, &values.window{0}}}", id));
      return fmt::format("cw::WindowReader<{}, {}, {}, {}, {}>", metal_type(array.dtype), value,
                         array.rank, array.has_unit_step, !input.stencil);
    }
    has_interior |= input.stencil.has_value();
    arguments.push_back(fmt::format("{{array{0}, &values.layout{0}, {1}}}", id,
                                    input.stencil ? "is_interior" : "false"));
    return fmt::format("cw::Reader<{}, {}, {}, {}, cw::Edge({})>", metal_type(array.dtype), value,
                       array.rank, array.has_unit_step, static_cast<int>(edge));
  }

  Texts types, pointers, pointer_names, numbers, layouts, bounds, arguments;
  std::size_t track = 0;
  bool has_interior = false;
};

std::string each_followed_by(const Texts& texts, std::string_view ending) {
  return texts.empty() ? "" : fmt::format("{}{}", fmt::join(texts, ending), ending);
}

Texts offsets_along_lanes(const Variant& variant) {
  Texts offsets;
  for (const Step step : variant.steps) {
    const std::size_t track = offsets.size();
    offsets.push_back(fmt::format("start[{}] + lane * {}", track,
                                  step == Step::any   ? fmt::format("axis.strides[{}]", track)
                                  : step == Step::one ? "1"
                                                      : "0"));
  }
  return offsets;
}

GeneratedSource generate(const Formula& formula, const Variant& variant) {
  using namespace fmt::literals;
  const InputParts inputs(formula, variant);
  const KernelShape& shape = variant.shape;
  const auto frame = std::ranges::find(embedded_files(), "frame.metal.in", &EmbeddedFile::path);
  std::string text = fmt::format(
      fmt::runtime(frame->contents), "Index"_a = variant.is_wide ? "long" : "int",
      "uses_double"_a = int{formula.uses_double},
      "uses_complex"_a = int{formula.uses_complex || variant.out == Dtype::complex64},
      "uses_special_functions"_a = int{formula.uses_special_functions},
      "has_readers"_a = int{!inputs.layouts.empty()}, "track_count"_a = variant.steps.size(),
      "warps"_a = shape.warps, "batch"_a = shape.batch, "axis_capacity"_a = shape.axis_capacity,
      "dense_tracks"_a = shape.dense_tracks, "Result"_a = metal_type(formula.result),
      "checks_value"_a = formula.checks_value, "T"_a = metal_type(formula.common),
      "Out"_a = metal_type(variant.out), "reducer"_a = shape.reducer,
      "Accumulator"_a = metal_type(shape.accumulator), "Reduced"_a = metal_type(shape.reduced),
      "input_types"_a = fmt::join(inputs.types, "\n"), "declaration"_a = formula.declaration,
      "numbers"_a = fmt::join(inputs.numbers, "\n"), "layouts"_a = fmt::join(inputs.layouts, "\n"),
      "members"_a = each_followed_by(inputs.pointers, ";\n"),
      "parameters"_a = each_followed_by(inputs.pointers, ", "),
      "pointers"_a = each_followed_by(inputs.pointer_names, ", "),
      "arguments"_a = fmt::join(inputs.arguments, ", "),
      "is_interior"_a =
          inputs.has_interior ? fmt::to_string(fmt::join(inputs.bounds, " & ")) : "false",
      "along_lanes"_a = fmt::to_string(fmt::join(offsets_along_lanes(variant), ", ")),
      "kernel"_a = shape.name, "definition"_a = formula.definition);
  return {std::move(text), std::string(shape.name),
          formula.uses_double || variant.out == Dtype::float64};
}

}  // namespace

Kernel kernel_for(const Formula& formula, const Variant& variant) {
  const KernelShape& shape = variant.shape;
  KernelKey key(formula.key, shape.name, shape.warps, shape.batch, shape.axis_capacity,
                shape.dense_tracks, shape.reducer, shape.accumulator, shape.reduced, variant.out,
                variant.is_wide);
  for (const ArrayType& array : variant.arrays) key.add(array);
  for (const Step step : variant.steps) key.add(step);
  try {
    return generated_kernel(key, [&] { return generate(formula, variant); });
  } catch (const CompileError& error) {
    const std::string_view message = error.what();
    const std::size_t type = message.find("'__cw_value'");

    const std::size_t quote = message.find('\n');
    if (type >= quote) throw;
    // The rest of the compiler's words are about our own types.
    const std::size_t end = message.find('\n', message.find('\n', quote + 1) + 1);

    fail<CompileError>(
        "{}{}{}\n  hint: the value must be one number; if it is a float, pass its dtype",
        message.substr(0, type), name_of(formula.result), message.substr(quote, end - quote));
  }
}

}  // namespace crosswarp::ops
