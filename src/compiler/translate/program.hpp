// The part of a source that some kernels need, rewritten.
#pragma once

#include <deque>

#include "compiler/translate/rewrite/rewriting.hpp"
#include "compiler/translate/text/macros.hpp"

namespace crosswarp::translation {

class Program {
 public:
  /// Throws a CompileError for what has no translation.
  Program(Context& context, const std::vector<Kernel>& kernels);

  const Rewriting& rewriting_of(const Kernel& kernel) const;

  /// The output's words. A function comes once for each set of address spaces that it is used with.
  std::vector<Entry> entries();

 private:
  struct Function {
    Span span;
    std::vector<Edits> versions{};
  };

  void rewrite(std::vector<Instance*> waiting);
  void add_versions(const Rewriting& rewriting);
  void add_entries(Span span, const Edits& edits, const Function* current, std::vector<Entry>& out);
  void close_untried_branches(Edits& edits) const;

  Context& context_;
  Spaces spaces_;
  std::deque<Rewriting> rewritings_;
  llvm::DenseSet<const Instance*> seen_;
  Instance outside_;  ///< What is in no function.
  Rewriting globals_{&outside_};
  std::map<unsigned, Function> functions_;  ///< By their first word.
  std::vector<bool> is_kept_;
};

}  // namespace crosswarp::translation
