#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/compiler_interface.hpp"
#include "crosswarp/module.hpp"
#include "runtime/bundle/bundle.hpp"
#include "runtime/cache/memory_cache.hpp"
#include "runtime/kernel_state.hpp"

namespace crosswarp {

/// A source as it was when it was loaded, headers included.
struct Module::State {
  /// From memory, from disk or from the compiler: the first whose headers have not changed.
  /// The text may be a bundle.
  static std::shared_ptr<State> of(Source source);

  State(Source loaded, const Digest& loaded_key);
  explicit State(bundle::Contents contents);

  const std::vector<std::string>& kernel_names() const { return listing_.kernel_names; }
  const std::vector<Variable>& variables() const { return listing_.variables; }
  const Source& source() const { return source_; }

  /// The included files as they were when it was loaded. Throws CompileError if one has changed.
  Headers headers() const;

  /// Throws LaunchError if there is no such kernel, and CompileError if it is refused.
  std::shared_ptr<Kernel::State> kernel(const std::string& name);

  std::string make_bundle(const BundleOptions& options);

 private:
  std::shared_ptr<Kernel::State> bundled_kernel(const std::string& name,
                                                const bundle::Code& code) const;
  LoweredKernel lower(const std::string& name) const;

  const std::shared_ptr<Origin> origin_;  // Its kernels may outlive the module.
  const Source& source_ = origin_->source;
  const Digest source_key_;
  const FrontEndResult listing_;
  const std::optional<bundle::Code> bundled_;
  MemoryCache<Kernel::State> kernels_;
};

/// A module, and the headers with which its source compiles alike anywhere. Exported for the
/// Python extension alone.
CROSSWARP_API std::pair<Module, Headers> load_with_headers(Source source);

}  // namespace crosswarp
