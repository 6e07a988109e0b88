#include "crosswarp/module.hpp"

#include <fcntl.h>

#include <cerrno>
#include <system_error>

#include "crosswarp/translate.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/fail.hpp"
#include "runtime/module_state.hpp"
#include "runtime/platform/file.hpp"
#include "runtime/variables.hpp"

namespace crosswarp {
namespace {

namespace fs = std::filesystem;

fs::path absolute_path(const fs::path& path) {
  std::error_code error;
  fs::path result = fs::absolute(path.empty() ? "." : path, error);
  if (error) fail("cannot find '{}': {}", path.string(), error.message());
  return result;
}

Module module_of(Source source) {
  for (fs::path& folder : source.options.include_dirs) folder = absolute_path(folder);
  if (!source.options.language) {
    const fs::path extension = fs::path(source.name).extension();
    source.options.language =
        extension == ".cu" || extension == ".cuh" ? Language::cuda : Language::metal;
  }
  return Module(Module::State::of(std::move(source)));
}

Source source_in(const fs::path& file, const CompileOptions& options) {
  const platform::File opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::optional<std::string> text = opened.read_all(max_source_bytes);
  if (!text) {
    const std::string cause = std::generic_category().message(errno);
    fail("cannot read '{}': {}", file.string(), cause);
  }
  return {std::move(*text), file.string(), absolute_path(file).parent_path(), options};
}

std::string translation_of(Source source, const TranslateOptions& options) {
  if (options.to != Language::metal) fail("only CUDA can be translated, and only to Metal");
  source.options.language = Language::cuda;
  source.options.defines = options.defines;
  for (const fs::path& folder : options.include_dirs) {
    source.options.include_dirs.push_back(absolute_path(folder));
  }
  const TranslationRequest request{options.kernels, options.narrow_double};
  return compiler("translating needs the compiler").translate(source, request).text;
}

}  // namespace

Module::Module(std::shared_ptr<State> state)
    : state_(std::move(state)), variables_(std::make_shared<VariableStore>()) {}

Kernel Module::operator[](std::string_view name) const {
  const std::shared_ptr<Kernel::State> kernel = state_->kernel(std::string(name));
  return Kernel(kernel, variables_->arrays_of(kernel->lowered.signature.variables));
}

const std::vector<std::string>& Module::kernel_names() const { return state_->kernel_names(); }

Array Module::variable(std::string_view name) const {
  for (const Variable& variable : state_->variables()) {
    if (variable.parameter.name == name) return variables_->array_of(variable);
  }
  // Kernels bring the instances of variable templates, and functions' static variables.
  if (std::optional<Array> array = variables_->find(name)) return std::move(*array);
  const std::vector<std::string> names = variable_names();
  fail("{} has no __device__ or __constant__ variable '{}'; it has{}{}", state_->source().name,
       name, names.empty() ? " none" : ": ", fmt::join(names, ", "));
}

std::vector<std::string> Module::variable_names() const {
  std::vector<std::string> names;
  for (const Variable& variable : state_->variables()) names.push_back(variable.parameter.name);
  return names;
}

std::string Module::bundle(const BundleOptions& options) const {
  return state_->make_bundle(options);
}

Module load(const fs::path& file, const CompileOptions& options) {
  return module_of(source_in(file, options));
}

Module compile(std::string source, const CompileOptions& options) {
  return module_of({std::move(source), "<source>", "", options});
}

std::string translate(std::string source, const TranslateOptions& options) {
  return translation_of({std::move(source), "<source>", "", {}}, options);
}

std::string translate_file(const fs::path& file, const TranslateOptions& options) {
  return translation_of(source_in(file, {}), options);
}

}  // namespace crosswarp
