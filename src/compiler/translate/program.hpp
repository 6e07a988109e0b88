// The part of a source that some kernels need, rewritten.
#pragma once

#include <deque>

#include "compiler/translate/text/macros.hpp"
#include "compiler/translate/twins.hpp"
#include "compiler/translate/versions.hpp"

namespace crosswarp::translation {

class Program {
 public:
  /// Throws a CompileError for what has no translation.
  Program(Context& context, const std::vector<Kernel>& kernels);

  const Rewriting& rewriting_of(const Kernel& kernel) const;

  /// The output's words. A function comes once for each set of address spaces that it is used with.
  std::vector<Entry> entries();

 private:
  struct Copies {
    Span span;
    std::map<Levels, Edits> edits{};
  };

  /// What the words that are being written are within.
  struct Place {
    const Versions* function = nullptr;
    const Copies* split_class = nullptr;
    Levels copy{};
  };

  void rewrite(std::vector<Instance*> waiting);
  void add_twin(const Rewriting& rewriting);
  void add_versions(const Rewriting& rewriting);
  void rewrite_copies();
  void add_entries(Span span, const Edits& edits, const Place& place, std::vector<Entry>& out);

  Context& context_;
  Spaces spaces_;
  Twins twins_{context_};
  std::deque<Rewriting> rewritings_;
  llvm::DenseSet<const Instance*> seen_;
  Instance outside_;  ///< What is in no function.
  Rewriting globals_{&outside_};
  /// By their first word, and then by the copy of their class.
  std::map<unsigned, std::map<Levels, Versions>> functions_;
  std::map<unsigned, Copies> copies_;  ///< By their first word.
  std::vector<bool> is_kept_;
};

}  // namespace crosswarp::translation
