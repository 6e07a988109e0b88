#include "compiler/translate/program.hpp"

#include <fmt/core.h>

#include "compiler/translate/rewrite/rewriter.hpp"
#include "compiler/translate/rewrite/supplies.hpp"
#include "compiler/translate/selection.hpp"
#include "compiler/translate/spelling.hpp"

namespace crosswarp::translation {

Program::Program(Context& context, const std::vector<Kernel>& kernels)
    : context_(context), spaces_(context) {
  std::vector<Instance*> roots;
  roots.reserve(kernels.size());
  for (const Kernel& kernel : kernels) roots.push_back(&spaces_.of_kernel(*kernel.function));
  rewrite(roots);
  pass_supplies(context, spaces_, rewritings_);
  for (const Rewriting& each : rewritings_) add_versions(each);

  // Constants may call functions, which need no supplies.
  Selection selection(context);
  Rewriter rewriter(context, spaces_, globals_);
  for (std::size_t done = rewritings_.size();;) {
    for (const auto& [first, function] : functions_) selection.keep_function(function.span);
    const std::vector<const clang::Decl*> added = selection.keep_what_is_mentioned();
    if (added.empty()) break;
    for (const clang::Decl* each : added) rewriter.rewrite_declaration(*each);
    roots.clear();
    for (const Call& call : globals_.calls) roots.push_back(call.callee);
    rewrite(roots);
    for (; done < rewritings_.size(); ++done) add_versions(rewritings_[done]);
  }
  if (!globals_.needs.empty()) {
    context.refuse(kernels.front().function->getLocation(),
                   fmt::format("a member's initialiser uses '{}', which Metal cannot pass to it; "
                               "set the member in a constructor",
                               name_of(context, *globals_.needs.begin())));
  }
  is_kept_ = selection.finish();
  for (auto& [first, function] : functions_) {
    for (Edits& version : function.versions) close_untried_branches(version);
  }
}

void Program::rewrite(std::vector<Instance*> waiting) {
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    if (!seen_.insert(waiting[next]).second) continue;
    Rewriting& rewriting = rewritings_.emplace_back(Rewriting{waiting[next]});
    Rewriter(context_, spaces_, rewriting).rewrite_function();
    for (const Call& call : rewriting.calls) waiting.push_back(call.callee);
  }
}

const Rewriting& Program::rewriting_of(const Kernel& kernel) const {
  return *llvm::find_if(rewritings_,
                        [&](auto& each) { return each.instance->function == kernel.function; });
}

// Instances with one head are one function, and others become its overloads.
void Program::add_versions(const Rewriting& rewriting) {
  const clang::FunctionDecl& instance = *rewriting.instance->function;
  if (instance.isImplicit()) return;
  for (const clang::FunctionDecl* written : declarations_of(context_, instance)) {
    const Span span = span_of(context_, *written);
    Function& function = functions_.try_emplace(span.first, Function{span}).first->second;
    Span head{span.first, parameters_of(context_, *written).last};
    while (context_.words[head.last + 1].is(tok::kw_const, tok::kw_volatile)) ++head.last;
    Edits edits = rewriting.edits;
    if (written->doesThisDeclarationHaveABody() && written->getBody() &&
        written != &pattern_of(instance)) {
      edits.discarded.push_back(context_.words.of(written->getBody()->getSourceRange()));
    }
    const auto same = llvm::find_if(
        function.versions, [&](const Edits& version) { return version.agrees(edits, head); });
    if (same == function.versions.end() && (function.versions.empty() || !is_kernel(instance))) {
      function.versions.push_back(std::move(edits));
    } else if (const auto word =
                   (is_kernel(instance) ? function.versions.front() : *same).merge(edits, span)) {
      context_.refuse(
          context_.words[*word].location,
          fmt::format("this would differ in Metal from one use of '{}' to another; "
                      "translate one instantiation at a time, or write a function for each",
                      instance.getNameAsString()));
    }
  }
}

// A branch of `if constexpr` that no instantiation took has no types, and so no translation. Nor
// has the body of a template of which only specialisations are used.
void Program::close_untried_branches(Edits& edits) const {
  const Words& words = context_.words;
  for (const Span branch : edits.discarded) {
    const bool is_else = words[branch.first - 1].is(tok::kw_else);
    const auto found = context_.conditions.find(branch.first);
    if (found == context_.conditions.end()) {
      edits.overwrite(branch, ";");
      continue;
    }
    edits.overwrite(branch, fmt::format("{{ static_assert({}({}), \"translate the kernel again, "
                                        "with these template arguments\"); }}",
                                        is_else ? "" : "!", Edits().copy(words, found->second)));
  }
}

std::vector<Entry> Program::entries() {
  std::vector<Entry> out;
  add_entries({0, context_.words.size() - 1}, globals_.edits, nullptr, out);
  return out;
}

void Program::add_entries(Span span, const Edits& edits, const Function* current,
                          std::vector<Entry>& out) {
  for (unsigned at = span.first; at <= span.last; ++at) {
    if (!is_kept_[at]) continue;
    if (const auto found = functions_.find(at);
        found != functions_.end() && &found->second != current) {
      const Function& function = found->second;
      for (const Edits& version : function.versions)
        add_entries(function.span, version, &function, out);
      at = function.span.last;
      continue;
    }
    const Edit* edit = edits.find(at);
    const auto resolve = [&](const std::string& text) { return resolve_marks(context_, text); };
    out.push_back({.word = at,
                   .before = edit ? resolve(edit->before) : "",
                   .text = resolve(edit && edit->text ? *edit->text : spell(context_, at)),
                   .after = edit ? resolve(edit->after) : ""});
  }
}

}  // namespace crosswarp::translation
