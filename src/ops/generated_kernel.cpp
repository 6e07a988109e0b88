#include "ops/generated_kernel.hpp"

#include <array>

#include "compiler/embedded_files.hpp"
#include "runtime/cache/digest.hpp"
#include "runtime/module_state.hpp"

namespace crosswarp::ops {
namespace {

constexpr std::size_t kernels_in_memory = 1024;
constexpr std::string_view folder = "/operations";

Source source_of(const GeneratedSource& generated) {
  Headers files;
  for (const EmbeddedFile& file : embedded_files()) {
    files.emplace(fmt::format("{}/{}", folder, file.path), file.contents);
  }
  return {.text = generated.text,
          .name = "<generated>",
          .directory = std::string(folder),
          .options = {.language = Language::metal},
          .headers = std::move(files),
          .allows_double = generated.allows_double};
}

}  // namespace

Kernel generated_kernel(const KernelKey& key, const std::function<GeneratedSource()>& generate) {
  // It is never destroyed, as other threads and static destructors may use it during exit.
  static auto* kernels = new MemoryCache<Kernel::State>(kernels_in_memory);
  return Kernel(kernels->get(digest_of(key.bytes()), [&] {
    const GeneratedSource generated = generate();
    return Module::State::of(source_of(generated))->kernel(generated.kernel);
  }));
}

std::string_view metal_type(Dtype dtype) {
  constexpr std::array<std::string_view, 14> types = {
      "bool", "uchar", "ushort", "uint",  "ulong",  "int8_t", "short",
      "int",  "long",  "half",   "float", "double", "bfloat", "complex64_t"};
  return types[static_cast<std::size_t>(dtype)];
}

}  // namespace crosswarp::ops
