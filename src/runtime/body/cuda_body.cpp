#include "runtime/body/body_source.hpp"
#include "runtime/body/names.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

std::string type_of(Dtype dtype) {
  switch (dtype) {
    case Dtype::bool_:
      return "bool";
    case Dtype::float16:
      return "__half";
    case Dtype::bfloat16:
      return "__nv_bfloat16";
    case Dtype::float32:
      return "float";
    case Dtype::float64:
      return "double";
    default:
      return fmt::format("{}_t", name_of(dtype));
  }
}

/// MLX makes these local declarations, not template parameters.
std::string declaration_of(const std::string& name, const TemplateArgument& argument) {
  if (const auto* dtype = std::get_if<Dtype>(&argument)) {
    return fmt::format("using {} = {};", name, type_of(*dtype));
  }
  if (const auto* number = std::get_if<int>(&argument)) {
    return fmt::format("constexpr int {} = {};", name, *number);
  }
  return fmt::format("constexpr bool {} = {};", name, std::get<bool>(argument));
}

class CudaBody final : public BodySource {
 public:
  explicit CudaBody(BodyKernelOptions options) : BodySource(std::move(options), Language::cuda) {}

  std::string kernel_name() const override { return "mlx::core::cu::" + function_name(); }

  Passing passing_of(const Array& input) const override {
    return input.ndim() == 0 ? Passing::scalar : Passing::device_pointer;
  }

  std::string generate(const BodyCall& call) const override {
    DeclaredNames names(options().name, Language::cuda);
    // The semicolon keeps an unfinished declaration in the header from swallowing ours.
    std::string opening = fmt::format(
        ";\nnamespace mlx::core::cu {{\nnamespace cg = cooperative_groups;\n"
        "__global__ void {}(\n    {}) {{",
        function_name(), fmt::join(parameters_of(call, names), ",\n    "));
    for (const auto& [name, argument] : call.template_arguments) {
      names.add(name, "a template argument");
      opening += "\n  " + declaration_of(name, argument);
    }
    return assemble("crosswarp/mlx_prelude.cuh", opening, "}\n");
  }

  std::string hint_for(std::string_view message, const BodyCall& call) const override {
    std::string hints;
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      const std::string& name = options().input_names[i];
      if (call.inputs[i].ndim() != 0 || !blames_layout(message, name)) continue;
      hints += fmt::format(
          "\n  hint: the input '{}' is 0-d, so it has no shape: pass an array of shape (1)", name);
    }
    return hints;
  }

 private:
  std::vector<std::string> parameters_of(const BodyCall& call, DeclaredNames& names) const {
    std::vector<std::string> parameters;
    const auto add = [&](std::string_view type, const std::string& name, std::string_view role) {
      names.add(name, role);
      parameters.push_back(fmt::format("{} {}", type, name));
    };
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      const std::string& name = options().input_names[i];
      add(fmt::format("const {}*", type_of(call.inputs[i].dtype())), name, "an input");
      if (passing_of(call.inputs[i]) == Passing::scalar) continue;
      constexpr std::string_view role = "an input's layout";
      const LayoutUse& use = layout_use(i);
      if (use.shape) add("const __grid_constant__ Shape", name + "_shape", role);
      if (use.strides) add("const __grid_constant__ Strides", name + "_strides", role);
      if (use.ndim) add("const __grid_constant__ int", name + "_ndim", role);
    }
    for (std::size_t i = 0; i < call.output_dtypes.size(); ++i) {
      add(type_of(call.output_dtypes[i]) + '*', options().output_names[i], "an output");
    }
    return parameters;
  }
};

}  // namespace

std::unique_ptr<BodySource> cuda_body(BodyKernelOptions options) {
  if (options.atomic_outputs) {
    fail("kernel '{}': atomic_outputs is for Metal; CUDA's atomic functions take plain pointers",
         options.name);
  }
  if (options.shared_memory < 0) {
    fail("kernel '{}': shared_memory must not be negative, but is {}", options.name,
         options.shared_memory);
  }
  return std::make_unique<CudaBody>(std::move(options));
}

}  // namespace crosswarp
