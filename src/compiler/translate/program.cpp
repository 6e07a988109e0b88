#include "compiler/translate/program.hpp"

#include <fmt/core.h>

#include <utility>

#include "compiler/translate/rewrite/null_arguments.hpp"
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
  type_null_arguments(context, spaces_, rewritings_);
  pass_supplies(context, spaces_, rewritings_);
  for (const Rewriting& each : rewritings_) add_versions(each);

  // Constants may call functions, which need no supplies.
  Selection selection(context, twins_);
  Rewriter rewriter(context, spaces_, globals_);
  for (std::size_t done = rewritings_.size();;) {
    for (const auto& [first, copies] : functions_)
      selection.keep_function(copies.begin()->second.span);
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
  // A size may be asked for where there is no expression to visit, as in a template's argument.
  for (unsigned at = 0; at < context.words.size(); ++at)
    context.packs_triples |= is_kept_[at] && context.words[at].is(tok::kw_sizeof, tok::kw_alignof);
  rewrite_copies();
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

void Program::add_twin(const Rewriting& rewriting) {
  const clang::FunctionDecl& function = *rewriting.instance->function;
  std::string rest = std::to_string(rewriting.needs.size());
  for (const clang::ParmVarDecl* each : function.parameters()) {
    for (const Unknown level : rewriting.instance->levels.lookup(each))
      rest += name_of(spaces_[level]);
  }
  twins_.add(function, span_of(context_, pattern_of(function)), rest);
}

void Program::add_versions(const Rewriting& rewriting) {
  const clang::FunctionDecl& instance = *rewriting.instance->function;
  if (instance.isImplicit()) return;
  if (!is_kernel(instance) && !rewriting.instance->creator) add_twin(rewriting);
  for (const clang::FunctionDecl* written : declarations_of(context_, instance)) {
    functions_[span_of(context_, *written).first]
        .try_emplace(spaces_.copy_for(*instance.getDeclContext(), rewriting.instance->self),
                     context_, *written)
        .first->second.add(rewriting);
  }
}

// A copy may have members of other split classes, which then get copies too.
void Program::rewrite_copies() {
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [record, choices] : decltype(context_.copies)(context_.copies)) {
      const Span span = span_of_declaration(context_, *record);
      Copies& copies = copies_.try_emplace(span.first, Copies{span}).first->second;
      for (const std::vector<unsigned>& choice : choices) {
        const Levels levels(choice.begin(), choice.end());
        if (copies.edits.contains(levels)) continue;
        Rewriting copy{&outside_};
        Rewriter(context_, spaces_, copy).rewrite_copy(*record, levels, span);
        copies.edits[levels] = std::move(copy.edits);
        has_grown = true;
      }
    }
  }
}

std::vector<Entry> Program::entries() {
  std::vector<Entry> out;
  add_entries({0, context_.words.size() - 1}, globals_.edits, {}, out);
  return out;
}

void Program::add_entries(Span span, const Edits& edits, const Place& place,
                          std::vector<Entry>& out) {
  for (unsigned at = span.first; at <= span.last; ++at) {
    if (!is_kept_[at]) continue;
    if (const auto found = copies_.find(at); found != copies_.end() && !place.split_class) {
      const Copies& copies = found->second;
      add_entries(copies.span, edits, {.split_class = &copies}, out);
      for (const auto& [copy, its_edits] : copies.edits)
        add_entries(copies.span, its_edits, {.split_class = &copies, .copy = copy}, out);
      at = copies.span.last;
      continue;
    }
    if (const auto found = functions_.find(at);
        found != functions_.end() && (!place.function || place.function->span.first != at)) {
      for (const auto& [copy, function] : found->second) {
        if (place.split_class && copy != place.copy && function.is_for_an_object()) continue;
        for (const Versions::Stretch& each : function.stretches())
          add_entries(each.span, each.edits, {&function, place.split_class, place.copy}, out);
      }
      at = found->second.begin()->second.span.last;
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
