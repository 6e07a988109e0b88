#include "compiler/translate/versions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/twins.hpp"

namespace crosswarp::translation {
namespace {

std::string untried(const std::string& condition) {
  return fmt::format(
      "{{ static_assert({}, \"translate the kernel again, with these template arguments\"); }}",
      condition);
}

}  // namespace

Versions::Versions(Context& context, const clang::FunctionDecl& written)
    : span(span_of(context, written)),
      context_(context),
      written_(written),
      head_{span.first, parameters_of(context, written).last} {
  while (context.words[head_.last + 1].is(tok::kw_const, tok::kw_volatile)) ++head_.last;
  if (written.doesThisDeclarationHaveABody() && written.getBody())
    body_ = context.words.of(written.getBody()->getSourceRange());
}

void Versions::add(const Rewriting& rewriting) {
  const clang::FunctionDecl& instance = *rewriting.instance->function;
  Body added{rewriting.edits, {&instance}};
  if (body_ && &written_ != &pattern_of(instance)) added.edits.discarded.push_back(*body_);
  const auto same = llvm::find_if(overloads_, [&](const Overload& each) {
    return is_kernel(instance) || each.front().edits.agrees(added.edits, head_);
  });
  if (same == overloads_.end()) return overloads_.push_back({std::move(added)});
  for (Body& body : *same) {
    const std::optional<unsigned> word = body.edits.merge(added.edits, span);
    if (!word) return body.instances.push_back(&instance);
    if (!body_ || !body_->holds(*word)) refuse(*word);
    added.conflict = *word;
  }
  same->push_back(std::move(added));
}

bool Versions::is_for_an_object() const {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&written_);
  return method && method->isInstance();
}

void Versions::refuse(unsigned word) const {
  context_.refuse(context_.words[word].location,
                  fmt::format("this would differ in Metal from one use of '{}' to another; "
                              "translate one instantiation at a time, or write a function for each",
                              written_.getNameAsString()));
}

std::vector<Versions::Stretch> Versions::stretches() const {
  std::vector<Stretch> out;
  for (const Overload& each : overloads_) add_stretches(each, out);
  return out;
}

void Versions::add_stretches(const Overload& bodies, std::vector<Stretch>& out) const {
  const Edits first = with_untried_branches_closed(bodies.front().edits);
  if (bodies.size() == 1 || !body_) return out.push_back({span, first});
  out.push_back({{span.first, body_->first - 1}, first});
  const std::vector<Branch> branches = branches_for(bodies);
  for (const Branch& branch : branches) {
    out.push_back({*body_, with_untried_branches_closed(branch.body->edits)});
    out.back().edits.prepend(
        body_->first, fmt::format("{} if constexpr ({}) ",
                                  &branch == &branches.front() ? "{" : "else", branch.condition));
  }
  out.back().edits.append(body_->last, " else " + untried(branches.front().condition) + " }");
}

// A condition has only the tests that tell some instantiations apart. Those with the most tests
// come first, as an argument that cannot be named is known by failing the others' tests.
std::vector<Versions::Branch> Versions::branches_for(const Overload& bodies) const {
  struct Case {
    const Body* body;
    std::vector<std::string> tests;
    bool has_double;
  };
  std::vector<Case> cases;
  for (const Body& body : bodies) {
    for (const auto* each : body.instances)
      cases.push_back({&body, tests_of_arguments(context_, *each), has_double_in_name(*each)});
  }
  const std::vector<Case> all = cases;
  for (Case& each : cases) {
    std::erase_if(each.tests, [&](const std::string& test) {
      return test.empty() ||
             llvm::all_of(all, [&](auto& other) { return llvm::is_contained(other.tests, test); });
    });
  }
  std::ranges::sort(cases, {}, [](const Case& each) {
    return std::tuple(-int(each.tests.size()), each.has_double, each.body, each.tests);
  });
  std::vector<Branch> branches;
  for (const Case& each : cases) {
    const Case& twin = *std::ranges::find(cases, each.tests, &Case::tests);
    // A double that is narrowed takes the body for a float.
    if (twin.body != each.body && !each.has_double) refuse(bodies.back().conflict);
    if (&twin != &each) continue;
    const std::string text =
        each.tests.empty() ? "true" : fmt::format("{}", fmt::join(each.tests, " && "));
    const auto same = std::ranges::find(branches, each.body, &Branch::body);
    const bool can_join =
        same != branches.end() &&
        (same + 1 == branches.end() || each.tests.size() == cases.front().tests.size());
    if (can_join) {
      same->condition += " || " + text;
    } else {
      branches.push_back({each.body, text});
    }
  }
  return branches;
}

// A branch of `if constexpr` that no instantiation took has no types, and so no translation. Nor
// has the body of a template of which only specialisations are used.
Edits Versions::with_untried_branches_closed(Edits edits) const {
  const Words& words = context_.words;
  for (const Span branch : edits.discarded) {
    const auto found = context_.conditions.find(branch.first);
    if (found == context_.conditions.end()) {
      edits.overwrite(branch, ";");
      continue;
    }
    const char* sign = words[branch.first - 1].is(tok::kw_else) ? "" : "!";
    edits.overwrite(branch, untried(fmt::format("{}({})", sign, edits.copy(words, found->second))));
  }
  return edits;
}

}  // namespace crosswarp::translation
