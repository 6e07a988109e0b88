#include "runtime/metal/library.hpp"

#include <algorithm>

#include "runtime/arrays/convert.hpp"
#include "runtime/fail.hpp"
#include "runtime/messages/child_launch.hpp"

namespace crosswarp::apple {
namespace {

constexpr std::uint32_t usual_group_size = 256;

Owned compile_options(Id device, MathMode mode) {
  Owned options = new_object("MTLCompileOptions");
  // The default version follows the SDK that the program was linked with, not the system.
  const bool is_macos_15 = api().responds_to(options.get(), api().set_math_mode.selector);
  const bool has_metal_4 = is_macos_15 && api().supports_family(device, family_metal_4);
  api().set_language_version(options.get(), has_metal_4 ? language_version(4, 0)
                                                        : language_version(3, is_macos_15 ? 2 : 1));
  if (!is_macos_15) {
    api().set_fast_math(options.get(), mode == MathMode::fast);
    return options;
  }
  api().set_math_mode(options.get(), mode == MathMode::safe      ? math_safe
                                     : mode == MathMode::relaxed ? math_relaxed
                                                                 : math_fast);
  api().set_math_functions(options.get(),
                           mode == MathMode::safe ? functions_precise : functions_fast);
  return options;
}

DataType data_type_of(const FunctionConstant& constant) {
  constexpr std::pair<Dtype, DataType> types[] = {
      {Dtype::bool_, type_bool},   {Dtype::uint8, type_uchar},   {Dtype::uint16, type_ushort},
      {Dtype::uint32, type_uint},  {Dtype::uint64, type_ulong},  {Dtype::int8, type_char},
      {Dtype::int16, type_short},  {Dtype::int32, type_int},     {Dtype::int64, type_long},
      {Dtype::float16, type_half}, {Dtype::float32, type_float}, {Dtype::bfloat16, type_bfloat}};
  for (const auto& [dtype, type] : types) {
    if (dtype == constant.dtype) return type;
  }
  fail<CompileError>("function constant '{}' is {}, which Metal does not have", constant.name,
                     name_of(constant.dtype));
}

/// Metal tells only how large a group may be, which is as many threads as a core has registers for.
Residency residency_of(const Gpu& gpu, std::uint32_t max_size, std::uint32_t shared_bytes) {
  const auto total_shared_bytes = static_cast<std::uint32_t>(gpu.max_shared_bytes);
  Residency residency{.units = gpu.cores,
                      .threads_per_unit = max_group_size,
                      .max_group_size = max_size,
                      .largest_good_group = std::min(max_size, usual_group_size),
                      .shared_bytes_per_unit = total_shared_bytes,
                      .fixed_shared_bytes = shared_bytes,
                      .free_shared_bytes = total_shared_bytes - shared_bytes,
                      .shared_granule = shared_granule};
  for (std::uint32_t warps = 1; warps <= residency.groups_by_warps.size(); ++warps) {
    residency.groups_by_warps[warps - 1] = ceil_div(max_size, warp_size) / warps;
  }
  return residency;
}

}  // namespace

Library::Library(const Gpu& gpu, const Program& program, const CompileOptions& options)
    : gpu_(gpu), program_(program), options_(options) {
  for (std::size_t member = 0; member < program.functions.size(); ++member) {
    const LoweredKernel& kernel = member_of(program.kernel, member);
    if (kernel.traits.shared_bytes <= gpu.max_shared_bytes) continue;
    fail<CompileError>(
        "{}: error: kernel '{}' declares {} bytes of group memory, but a group on metal has at "
        "most {}",
        kernel.signature.location, kernel.signature.name, kernel.traits.shared_bytes,
        gpu.max_shared_bytes);
  }
  const AutoreleasePool pool;
  Id error = nullptr;  // Warnings set it too.
  library_ =
      Owned(api().new_library(gpu.device.get(), new_string(program.text).get(),
                              compile_options(gpu.device.get(), options.math_mode).get(), &error));
  if (!library_) refuse(program.kernel.signature, error);
}

Owned Library::constant_values(std::uint64_t outbox_address) const {
  Owned values = new_object("MTLFunctionConstantValues");
  for (const FunctionConstant& constant : program_.constants) {
    auto given = options_.constants.find(constant.name);
    if (given == options_.constants.end()) {
      given = options_.constants.find(std::to_string(constant.index));
    }
    if (given == options_.constants.end()) continue;
    std::array<std::uint64_t, 4> components{};
    fill_elements(components.data(), constant.dtype, components.size(), given->second);
    api().set_constant(values.get(), components.data(),
                       data_type_of(constant) + constant.components - 1, constant.index);
  }
  for (std::uint32_t half = 0; program_.has_outbox && half < 2; ++half) {
    const auto bits = static_cast<std::uint32_t>(outbox_address >> 32 * half);
    api().set_constant(values.get(), &bits, type_uint, outbox_address_constant + half);
  }
  return values;
}

Pipeline Library::pipeline(const std::string& function, Id constants,
                           const Signature& signature) const {
  Id error = nullptr;
  const Owned specialised(
      api().new_function(library_.get(), new_string(function).get(), constants, &error));
  if (!specialised) refuse(signature, error);
  Owned state(api().new_pipeline(gpu_.device.get(), specialised.get(), &error));
  if (!state) refuse(signature, error);
  if (const UInteger lanes = api().warp_size(state.get()); lanes != warp_size) {
    fail<CompileError>("{}: error: kernel '{}' needs SIMD-groups of {} lanes, but {} gives it {}",
                       signature.location, signature.name, warp_size, gpu_.model, lanes);
  }
  const UInteger max_size =
      std::min<UInteger>(api().max_group_size(state.get()), group_limits_of(signature, 0).max_size);
  const UInteger shared_bytes = std::min(
      round_up(api().static_shared_bytes(state.get()), shared_granule), gpu_.max_shared_bytes);
  return {std::move(state), residency_of(gpu_, max_size, shared_bytes)};
}

std::vector<Pipeline> Library::pipelines(std::uint64_t outbox_address) const {
  const AutoreleasePool pool;
  const Owned constants = constant_values(outbox_address);
  std::vector<Pipeline> made;
  for (const Function& function : program_.functions) {
    const Signature& signature = member_of(program_.kernel, made.size()).signature;
    made.push_back(pipeline(function.name, constants.get(), signature));
  }
  if (program_.has_outbox) {
    made.push_back(pipeline(next_sender_function, constants.get(), program_.kernel.signature));
  }
  return made;
}

void Library::refuse(const Signature& signature, Id error) const {
  fail<CompileError>("{}: error: Apple's compiler refused kernel '{}':\n{}", signature.location,
                     signature.name, describe_error(error));
}

}  // namespace crosswarp::apple
