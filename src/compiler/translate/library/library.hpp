// What CUDA's library is in Metal, by the tables in this folder.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace crosswarp::translation {

struct Rule {
  bool is_refusal = false;
  std::string text;  ///< The Metal to write, or else the reason and the remedy.
};

/// For a call such as "atomicAdd(device float*,float)"; calls.txt has the grammar.
std::optional<Rule> rule_for_call(llvm::StringRef call);

/// For a type, a macro or a keyword.
std::optional<Rule> rule_for_word(llvm::StringRef word);

bool is_metal_name(llvm::StringRef name);  ///< In namespace `metal`, and fit to stand for `std`'s.
bool clashes_with_metal(llvm::StringRef name);  ///< In namespace `metal`.
bool is_metal_keyword(llvm::StringRef name);
bool is_metal_type(llvm::StringRef name);  ///< A number, a vector or a matrix.

/// A file of this folder.
llvm::StringRef library_file(std::string_view name);

}  // namespace crosswarp::translation
