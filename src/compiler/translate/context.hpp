// What all the steps of one translation share.
#pragma once

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>

#include <set>
#include <string>

#include "compiler/translate/analysis/doubles.hpp"
#include "compiler/translate/parsed_source.hpp"
#include "compiler/translate/text/words.hpp"
#include "core/translation.hpp"

namespace crosswarp::translation {

/// Where a variable lives that is no thread's own.
enum class Storage : std::uint8_t { local, constant, buffer, shared, dynamic_shared, position };

class Context {
 public:
  Context(const ParsedSource& parsed, const TranslationRequest& asked);

  [[noreturn]] void refuse(clang::SourceLocation where, const std::string& message) const;

  /// Refuses a `double`, unless those are narrowed.
  void meet_double(clang::SourceLocation where);

  bool is_library(const clang::Decl& declaration) const;
  Storage storage_of(const clang::VarDecl& variable) const;

  /// `wish`, or a name like it, that the user's code does not have.
  std::string unused_name(std::string wish) const;

  /// How to write a name of Metal's library or a helper's, which the user may have too.
  std::string metal_name(llvm::StringRef name);

  const ParsedSource& source;
  const TranslationRequest& request;
  clang::ASTContext& ast;
  const Words words;

  bool prefers_constants = false;  ///< Tables that nothing seems to change go to `constant` memory.
  bool splits_classes = false;     ///< See `split_class`.
  bool skips_dead_code = false;    ///< See `known_condition`.

  std::vector<const clang::Decl*> top_level;  ///< The user's, in all namespaces.
  llvm::StringMap<unsigned> declared;         ///< How often the user declares each name.
  llvm::StringSet<> global_types;             ///< Those of the user's in the global namespace.
  llvm::StringSet<> renamed_types;            ///< Those of them that Metal has too, as other types.
  llvm::DenseSet<unsigned> declaring;         ///< The words that declare names.
  llvm::DenseSet<unsigned> values;  ///< Those that name locals or members, or declare any value.

  llvm::StringSet<> helpers;            ///< That the code calls, even if the user has the name too.
  llvm::StringSet<> mentioned;          ///< The user's names in text that we wrote.
  std::map<unsigned, Span> conditions;  ///< Of discarded branches, by their first words.
  bool imports_groups = false;  ///< It uses names of cooperative groups without a namespace.
  bool tells_rvalues = false;   ///< Some function of the user's takes only those.
  bool packs_triples = false;   ///< Some vector of three is in memory, where it takes 12 bytes.
  bool has_narrowed = false;
  bool has_log = false;
  std::set<unsigned> tuple_sizes;
  llvm::DenseSet<clang::SourceLocation> shared_classes;  ///< That have objects in shared memory.
  std::map<clang::SourceLocation, Loss> lost_doubles;    ///< Arithmetic that is now in float.
  std::map<const clang::CXXRecordDecl*, std::set<std::vector<unsigned>>>
      copies;                                 ///< Of split classes.
  bool has_met_conflict = false;              ///< Of address spaces.
  mutable bool has_met_dead_code = false;     ///< That was not skipped.
  mutable bool has_chosen_constants = false;  ///< For want of which it may have failed.

 private:
  void collect_all(const clang::DeclContext& scope);
  void collect(const clang::Decl& declaration);

  llvm::StringSet<> identifiers_;
  llvm::StringSet<> host_names_;
};

/// Empty if the scope is no namespace.
llvm::StringRef namespace_name(const clang::DeclContext* scope);

/// The function as it is written: a template's, for an instantiation.
const clang::FunctionDecl& pattern_of(const clang::FunctionDecl& function);

}  // namespace crosswarp::translation
