// Chooses arguments for kernel templates. Only an instantiation has types, and so address spaces.
#pragma once

#include <string>
#include <vector>

#include "compiler/translate/parsed_source.hpp"

namespace crosswarp::translation {

struct Instantiation {
  std::string name;       ///< "scale<float, 4>"
  std::string pattern{};  ///< "scale". Empty if the user asked for it, and so it must compile.
  unsigned guess = 0;     ///< Guesses count from 1. Those with one number differ in their bools.
};

/// What host code seems to launch, and then guesses, for each kernel template.
std::vector<Instantiation> likely_instantiations(
    const std::vector<cuda::Declaration>& declarations);

/// Adds those that compiled. A template's first good guess is added only if it has nothing else.
void add_instantiations(const std::vector<Instantiation>& requests,
                        const std::vector<Kernel>& results, std::vector<Kernel>& kernels);

}  // namespace crosswarp::translation
