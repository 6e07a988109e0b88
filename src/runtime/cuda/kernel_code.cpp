#include "runtime/cuda/kernel_code.hpp"

#include "runtime/cache/disk_cache.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/launch/aliasing.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp::cuda {
namespace {

ptx::Image image_of(const LoweredKernel& kernel, const ptx::Variant& variant,
                    std::string_view need) {
  return through_disk_cache<ptx::Image>(key_of("ptx", kernel, variant), [&] {
    const platform::DefaultFloatMode float_mode;
    return compiler(need).ptx_image(kernel, variant);
  });
}

}  // namespace

ptx::Variant variant_for(std::uint32_t architecture, const Signature& signature,
                         const LaunchSizes& sizes, std::span<const Binding> bindings) {
  ptx::Variant variant = ptx::variant_for(architecture, sizes_of(sizes));
  variant.constant_inputs = has_constant_inputs(signature.parameters, bindings);
  variant.inline_values = true;
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (parameter.kind != ParameterKind::value || parameter.written) continue;
    // A kernel may take a reference's address, and read on through a longer array.
    variant.inline_values &=
        !bindings[i].on_device && bindings[i].extent.after == parameter.element_bytes;
  }
  return variant;
}

const Function& KernelCode::function(const ptx::Variant& wanted) {
  const auto* ready = ready_.find([&](const ptx::Variant& made) { return serves(made, wanted); });
  const ptx::Variant& variant = ready ? ready->first : wanted;
  return functions_.get(variant, [&] {
    return std::make_unique<Function>(
        card_, kernel_.signature,
        Code{variant, ready ? ready->second : image_of(kernel_, variant, ready_.gap)});
  });
}

const Function& KernelCode::general_function() {
  return function({.architecture = ptx::architecture_for(card_.facts().architecture),
                   .whole_groups = true,
                   .native_blocks = true,
                   .native_grid = true,
                   .constant_inputs = true,
                   .inline_values = true});
}

const Residency& KernelCode::residency() {
  return residency_.get(
      {}, [&] { return std::make_unique<Residency>(general_function().residency()); });
}

}  // namespace crosswarp::cuda
