// Recognises the uses of an address space that Clang rejects. `start` is the index of that word.
#pragma once

#include <optional>

#include "compiler/metal/declarations.hpp"

namespace crosswarp::metal {

/// Where the member function's other qualifiers end, in `float get() device const {`.
std::optional<std::size_t> after_method_qualifiers(TokenSpan tokens, std::size_t start);

/// The name in the parameter `constant int name[2]`, or null.
const Token* array_parameter_at(TokenSpan tokens, std::size_t start);

/// The parts of `threadgroup float name[4] = {0};`, or nulls.
struct GroupInitialiser {
  const Token* name = nullptr;
  const Token* equals = nullptr;
  const Token* semicolon = nullptr;
};
GroupInitialiser group_initialiser_at(TokenSpan tokens, std::size_t start);

/// Whether it is like `constant float Table::values[8];`, which repeats what the class defines.
bool repeats_static_member(const Declaration& declaration);

}  // namespace crosswarp::metal
