#include <algorithm>
#include <array>

#include "runtime/body/body_source.hpp"
#include "runtime/body/names.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

constexpr std::int64_t min_device_elements = 8;

struct Position {
  std::string_view type;
  std::string_view name;
};

constexpr std::array<Position, 20> positions = {{
    {"uint3", "thread_position_in_grid"},
    {"uint3", "thread_position_in_threadgroup"},
    {"uint3", "threadgroup_position_in_grid"},
    {"uint3", "threadgroups_per_grid"},
    {"uint3", "threads_per_grid"},
    {"uint3", "threads_per_threadgroup"},
    {"uint3", "dispatch_threads_per_threadgroup"},
    {"uint3", "grid_origin"},
    {"uint3", "grid_size"},
    {"uint", "thread_index_in_threadgroup"},
    {"uint", "thread_index_in_simdgroup"},
    {"uint", "thread_index_in_quadgroup"},
    {"uint", "simdgroup_index_in_threadgroup"},
    {"uint", "quadgroup_index_in_threadgroup"},
    {"uint", "simdgroups_per_threadgroup"},
    {"uint", "quadgroups_per_threadgroup"},
    {"uint", "dispatch_simdgroups_per_threadgroup"},
    {"uint", "dispatch_quadgroups_per_threadgroup"},
    {"uint", "threads_per_simdgroup"},
    {"uint", "thread_execution_width"},
}};

Passing metal_passing_of(const Array& input) {
  if (input.ndim() == 0) return Passing::scalar;
  return input.size() < min_device_elements ? Passing::constant_pointer : Passing::device_pointer;
}

/// Whether a compiler's message is about `name[...]`, `name->...` or `*name`.
bool blames_pointer_use(std::string_view message, std::string_view name) {
  const bool about_star = contains(message, "indirection");
  for (std::size_t at = message.find(name); at != message.npos; at = message.find(name, at + 1)) {
    const char before = at == 0 ? ' ' : message[at - 1];
    std::string_view after = message.substr(at + name.size());
    if (is_identifier_character(before) || (!after.empty() && is_identifier_character(after[0]))) {
      continue;
    }
    while (after.starts_with(' ')) after.remove_prefix(1);
    if ((about_star && before == '*') || after.starts_with('[') || after.starts_with("->")) {
      return true;
    }
  }
  return false;
}

/// Builds the kernel's declaration, checking its names and types on the way.
class Declaration {
 public:
  explicit Declaration(std::string_view kernel)
      : kernel_(kernel), names_(kernel, Language::metal) {}

  std::string type_of(Dtype dtype, std::string_view user) const {
    if (dtype == Dtype::float64) {
      fail("kernel '{}': '{}' is float64, which Metal does not have; use float32", kernel_, user);
    }
    if (dtype == Dtype::float32) return "float";
    return fmt::format("{}{}", name_of(dtype), dtype == Dtype::bool_ ? "" : "_t");
  }

  void add_template_argument(const std::string& name, const TemplateArgument& argument) {
    names_.add(name, "a template argument");
    if (const auto* dtype = std::get_if<Dtype>(&argument)) {
      template_parameters_.push_back("typename " + name);
      template_arguments_.push_back(type_of(*dtype, name));
    } else if (const auto* number = std::get_if<int>(&argument)) {
      template_parameters_.push_back("int " + name);
      template_arguments_.push_back(fmt::to_string(*number));
    } else {
      template_parameters_.push_back("bool " + name);
      template_arguments_.push_back(fmt::to_string(std::get<bool>(argument)));
    }
  }

  void add_buffer(std::string_view type, const std::string& name, std::string_view role) {
    names_.add(name, role);
    parameters_.push_back(fmt::format("{} {} [[buffer({})]]", type, name, parameters_.size()));
  }

  void add_position(const Position& position) {
    names_.add(std::string(position.name), "a built-in position");
    parameters_.push_back(fmt::format("{0} {1} [[{1}]]", position.type, position.name));
  }

  std::string head(std::string_view function) const {
    const std::string prefix =
        template_parameters_.empty()
            ? ""
            : fmt::format("template <{}>\n", fmt::join(template_parameters_, ", "));
    return fmt::format("{}[[kernel]] void {}(\n    {})", prefix, function,
                       fmt::join(parameters_, ",\n    "));
  }

  std::string instantiation(std::string_view function) const {
    if (template_arguments_.empty()) return "";
    return fmt::format("template [[host_name(\"{0}\")]] [[kernel]] decltype({0}<{1}>) {0}<{1}>;\n",
                       function, fmt::join(template_arguments_, ", "));
  }

 private:
  std::string_view kernel_;
  DeclaredNames names_;
  std::vector<std::string> template_parameters_;
  std::vector<std::string> template_arguments_;
  std::vector<std::string> parameters_;
};

void add_input(Declaration& declaration, const std::string& name, const Array& input,
               const LayoutUse& use) {
  const Passing passing = metal_passing_of(input);
  declaration.add_buffer(
      fmt::format("const {} {}{}", passing == Passing::device_pointer ? "device" : "constant",
                  declaration.type_of(input.dtype(), name), passing == Passing::scalar ? '&' : '*'),
      name, "an input");
  if (passing == Passing::scalar) return;
  constexpr std::string_view role = "an input's layout";
  if (use.shape) declaration.add_buffer("const constant int*", name + "_shape", role);
  if (use.strides) declaration.add_buffer("const constant int64_t*", name + "_strides", role);
  if (use.ndim) declaration.add_buffer("const constant int&", name + "_ndim", role);
}

class MetalBody final : public BodySource {
 public:
  explicit MetalBody(BodyKernelOptions options) : BodySource(std::move(options), Language::metal) {}

  std::string kernel_name() const override { return function_name(); }
  Passing passing_of(const Array& input) const override { return metal_passing_of(input); }
  std::string generate(const BodyCall& call) const override;
  std::string hint_for(std::string_view message, const BodyCall& call) const override;
};

std::string MetalBody::generate(const BodyCall& call) const {
  Declaration declaration(options().name);
  for (const auto& [name, argument] : call.template_arguments) {
    declaration.add_template_argument(name, argument);
  }
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    add_input(declaration, options().input_names[i], call.inputs[i], layout_use(i));
  }
  for (std::size_t i = 0; i < call.output_dtypes.size(); ++i) {
    const std::string& name = options().output_names[i];
    std::string type = declaration.type_of(call.output_dtypes[i], name);
    if (options().atomic_outputs) type = fmt::format("atomic<{}>", type);
    declaration.add_buffer(fmt::format("device {}*", type), name, "an output");
  }
  for (const Position& position : positions) {
    if (contains(options().source, position.name)) declaration.add_position(position);
  }

  return assemble("crosswarp/mlx_prelude.h", declaration.head(function_name()) + " {",
                  declaration.instantiation(function_name()));
}

std::string MetalBody::hint_for(std::string_view message, const BodyCall& call) const {
  std::string hints;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const std::string& name = options().input_names[i];
    if (passing_of(call.inputs[i]) != Passing::scalar) continue;
    if (!blames_layout(message, name) && !blames_pointer_use(message, name)) continue;
    hints += fmt::format(
        "\n  hint: the input '{0}' is 0-d, so it is a reference, not a pointer, and has no shape: "
        "write `{0}`, or pass an array of shape (1)",
        name);
  }
  return hints;
}

}  // namespace

std::unique_ptr<BodySource> metal_body(BodyKernelOptions options) {
  if (options.shared_memory != 0) {
    fail("kernel '{}': shared_memory is for CUDA; a Metal body declares threadgroup arrays",
         options.name);
  }
  return std::make_unique<MetalBody>(std::move(options));
}

}  // namespace crosswarp
