#pragma once

#include "compiler/translate/context.hpp"

namespace crosswarp::translation {

struct Document {
  Translation translation;
  std::string numbered;  ///< The same code, with the CUDA source's line numbers.
};

/// The whole Metal file for these kernels: how to dispatch them, the helpers that they use, the
/// user's code, and the templates' instantiations.
Document write_document(Context& context, const std::string& source_name,
                        const std::vector<Kernel>& kernels);

}  // namespace crosswarp::translation
