#include "runtime/module_state.hpp"

#include <algorithm>
#include <span>

#include "runtime/bundle/container.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/fail.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp {
namespace {

constexpr std::size_t modules_in_memory = 64;
constexpr std::size_t kernels_in_memory = 1024;  // For each module.

bool is_current(const FrontEndResult& result) { return are_unchanged(result.dependencies); }

FrontEndResult run_front_end(const Source& source, const std::string& wanted,
                             std::string_view need) {
  const platform::DefaultFloatMode float_mode;
  return compiler(need).lower(source, wanted);
}

FrontEndResult listing_of(const Source& source, const Digest& key, std::string_view need = {}) {
  return through_disk_cache<FrontEndResult>(
      key, [&] { return run_front_end(source, "", need); }, is_current);
}

FrontEndResult listing_of(const Source& source, const Digest& key, bundle::Contents& contents) {
  if (contents.listing) return std::move(*contents.listing);
  FrontEndResult listing = listing_of(source, key, contents.code.gap);
  listing.kernel_names = std::move(contents.kernel_names);
  return listing;
}

std::string without_spaces(std::string name) {
  std::erase(name, ' ');
  return name;
}

/// Kernels from two versions of a header could disagree on a struct's layout, so they never mix.
void check_same_files(const Source& source, std::span<const Dependency> loaded,
                      std::span<const Dependency> now) {
  for (const Dependency& dependency : now) {
    const auto before = std::ranges::find(loaded, dependency.path, &Dependency::path);
    if (before == loaded.end() || before->contents == dependency.contents) continue;
    refuse_changed(source, dependency.path);
  }
}

const LoweredKernel* find_kernel(const FrontEndResult& result, const std::string& name) {
  for (const LoweredKernel& kernel : result.kernels) {
    if (kernel.signature.name == name) return &kernel;
  }
  return nullptr;
}

/// How many characters two names share at their starts and at their ends.
std::ptrdiff_t likeness(std::string_view a, std::string_view b) {
  const auto [rest_of_a, rest_of_b] = std::ranges::mismatch(a, b);
  const auto end_of_a = std::mismatch(a.rbegin(), std::reverse_iterator(rest_of_a), b.rbegin(),
                                      std::reverse_iterator(rest_of_b))
                            .first;
  return (rest_of_a - a.begin()) + (end_of_a - a.rbegin());
}

/// A file of templates can have thousands of kernels; then those most like `wanted` are shown.
std::string describe_kernels(std::vector<std::string> names, std::string_view wanted) {
  constexpr std::size_t max_shown = 20;
  if (names.empty()) return "it has none, unless as a template: give those with their arguments";
  if (names.size() <= max_shown) return fmt::format("it has: {}", fmt::join(names, ", "));
  std::ranges::partial_sort(names, names.begin() + max_shown, std::greater(),
                            [&](const std::string& name) { return likeness(name, wanted); });
  return fmt::format("the nearest of its {} are: {}", names.size(),
                     fmt::join(std::span(names).first(max_shown), ", "));
}

}  // namespace

std::shared_ptr<Module::State> Module::State::of(Source source) {
  // It is never destroyed, as other threads and static destructors may use it during exit.
  static auto* modules = new MemoryCache<State>(modules_in_memory);
  const Digest key = key_of("module", source);
  return modules->get(
      key,
      [&] {
        if (bundle::is_bundle(source.text)) return std::make_shared<State>(bundle::read(source));
        return std::make_shared<State>(std::move(source), key);
      },
      [](const State& state) { return is_current(state.listing_); });
}

Module::State::State(Source loaded, const Digest& loaded_key)
    : origin_(std::make_shared<Origin>(Origin{std::move(loaded), {}})),
      source_key_(loaded_key),
      listing_(listing_of(source_, source_key_)),
      kernels_(kernels_in_memory) {
  origin_->dependencies = listing_.dependencies;
}

Module::State::State(bundle::Contents contents)
    : origin_(std::make_shared<Origin>(Origin{std::move(contents.source), {}})),
      source_key_(key_of("module", source_)),
      listing_(listing_of(source_, source_key_, contents)),
      bundled_(std::move(contents.code)),
      kernels_(kernels_in_memory) {
  origin_->dependencies = listing_.dependencies;
}

Headers Module::State::headers() const {
  if (source_.headers) return *source_.headers;
  Headers headers;
  for (const auto& [path, contents] : listing_.dependencies) {
    if (!contents) continue;
    std::optional<std::string> text = read_header(path);
    if (!text || contents != digest_of(*text)) refuse_changed(source_, path);
    headers.emplace(path, std::move(*text));
  }
  return headers;
}

std::pair<Module, Headers> load_with_headers(Source source) {
  const bool holds_its_headers = bundle::is_bundle(source.text);
  const std::shared_ptr<Module::State> state = Module::State::of(std::move(source));
  return {Module(state), holds_its_headers ? Headers() : state->headers()};
}

std::shared_ptr<Kernel::State> Module::State::kernel(const std::string& name) {
  auto state = kernels_.get(digest_of(name), [&] {
    return bundled_ ? bundled_kernel(name, *bundled_)
                    : std::make_shared<Kernel::State>(lower(name), origin_);
  });
  if (!state->lowered.error.empty()) throw CompileError(state->lowered.error);
  return state;
}

std::shared_ptr<Kernel::State> Module::State::bundled_kernel(const std::string& name,
                                                             const bundle::Code& code) const {
  const auto own = std::ranges::find(kernel_names(), without_spaces(name), without_spaces);
  if (own == kernel_names().end()) {
    fail("the bundle '{}' has no kernel '{}'; {}", code.file, name,
         describe_kernels(kernel_names(), name));
  }
  const auto family = code.families.find(*own);
  return std::make_shared<Kernel::State>(
      lower(*own), origin_, family == code.families.end() ? ReadyFamily() : family->second);
}

std::string Module::State::make_bundle(const BundleOptions& options) {
  FrontEndResult chosen{{}, {}, {}, listing_.variables};
  for (const std::string& name : options.kernels.empty() ? kernel_names() : options.kernels) {
    const std::shared_ptr<Kernel::State> state = kernel(name);
    if (find_kernel(chosen, state->lowered.signature.name)) continue;
    chosen.kernel_names.push_back(state->lowered.signature.name);
    chosen.kernels.push_back(state->lowered);
  }
  if (chosen.kernels.empty())
    fail("{} has no kernel to bundle; name a template with its arguments", source_.name);
  Source whole = source_;
  whole.headers = headers();
  std::string bytes = bundle::write(whole, chosen, options);
  if (bytes.size() > max_source_bytes) {
    fail("the bundle would have {} bytes, but the limit is {}; split its kernels among several",
         bytes.size(), max_source_bytes);
  }
  return bytes;
}

LoweredKernel Module::State::lower(const std::string& name) const {
  if (const LoweredKernel* kernel = find_kernel(listing_, name)) return *kernel;
  const Digest key = key_of("kernel", source_key_, listing_.dependencies, name);
  return through_disk_cache<LoweredKernel>(key, [&] {
    const FrontEndResult result = name.empty()
                                      ? FrontEndResult{}
                                      : run_front_end(source_, name, bundled_ ? bundled_->gap : "");
    check_same_files(source_, listing_.dependencies, result.dependencies);
    if (const LoweredKernel* kernel = find_kernel(result, name)) return *kernel;
    fail("{} has no kernel '{}'; {}", source_.name, name, describe_kernels(kernel_names(), name));
  });
}

}  // namespace crosswarp
