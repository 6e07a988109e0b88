// Bundles: a source with its code made ahead of time. See docs/bundles.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/source.hpp"
#include "crosswarp/module.hpp"
#include "runtime/bundle/ready_code.hpp"

namespace crosswarp::bundle {

struct Code {
  std::string file;
  std::map<std::string, ReadyFamily> families{};  ///< By kernel; none from another build.
  std::string gap{};                              ///< Why there are none, for `compiler`.
};

struct Contents {
  Source source;
  std::vector<std::string> kernel_names;
  std::optional<FrontEndResult> listing;  ///< None if another build of Crosswarp made the code.
  Code code;
};

/// `file` is a bundle, as it was loaded. Throws LaunchError.
Contents read(const Source& file);

/// `source` carries its headers, and `listing` has just the kernels to include, all lowered.
std::string write(const Source& source, const FrontEndResult& listing,
                  const BundleOptions& options);

}  // namespace crosswarp::bundle
