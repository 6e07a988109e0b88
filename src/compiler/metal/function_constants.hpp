#pragma once

#include <llvm/ADT/StringSet.h>

#include <map>
#include <string>

#include "compiler/metal/declarations.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp::metal {

/// The annotation on a function constant. Its argument says whether a kernel may use the constant:
/// it has a value, or the source asks whether it has one.
inline constexpr const char* usable_constant_annotation = "usable_constant";

/// Starts the name of the variable that says whether a function constant has a value.
inline constexpr const char* defined_prefix = "__cw_is_defined_";

/// Gives function constants their values, which makes them ordinary `constexpr` variables.
class FunctionConstants {
 public:
  FunctionConstants(const std::map<std::string, Scalar>& given, TokenSpan file);

  /// Writes the constant's definition. `write` rewrites the user's own tokens.
  void define(const Declaration& declaration, TokenWriter& out,
              llvm::function_ref<void(TokenSpan)> write);

  /// Writes the answer to `is_function_constant_defined`, given its parenthesised argument.
  void write_is_defined(TokenSpan argument, TokenWriter& out) const;

  /// Throws a CompileError if a constant was given by a name that the source does not declare.
  void check_names(const std::string& source_name) const;

 private:
  const std::map<std::string, Scalar>& given_;
  llvm::StringSet<> optional_;
  std::vector<std::string> declared_;
};

}  // namespace crosswarp::metal
