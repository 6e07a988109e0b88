// Definitions for what Metal lacks of CUDA's library. Their source is in this folder's .metal
// files.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <set>
#include <string>

namespace crosswarp::translation {

/// Names in `std` and `cuda` are qualified: "std::pair".
bool is_helper(llvm::StringRef name);

/// Whether it is a helper in no namespace, with which a name of the user's could clash.
bool is_global_helper(llvm::StringRef name);

/// Adds the names in some Metal, as `helpers_for` takes them. `scope` is the code's namespace.
void add_names(llvm::StringRef code, llvm::StringSet<>& names, llvm::StringRef scope = "");

/// The definitions of the helpers among `names`, and of those that they use. A tuple is defined for
/// each of the sizes.
std::string helpers_for(llvm::StringSet<> names, const std::set<unsigned>& tuple_sizes);

}  // namespace crosswarp::translation
