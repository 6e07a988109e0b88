#include "compiler/translate/selection.hpp"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>

namespace crosswarp::translation {
namespace {

using llvm::dyn_cast;

const clang::Decl& without_template(const clang::Decl& declaration) {
  if (const auto* befriended = dyn_cast<clang::FriendDecl>(&declaration);
      befriended && befriended->getFriendDecl()) {
    return without_template(*befriended->getFriendDecl());
  }
  const auto* generic = dyn_cast<clang::TemplateDecl>(&declaration);
  return *(generic && generic->getTemplatedDecl() ? generic->getTemplatedDecl() : &declaration);
}

// Only the tree knows if such a function is called, so one that is named is kept.
bool may_serve_a_constant(const clang::FunctionDecl& function) {
  return function.isConstexprSpecified() && function.getIdentifier() &&
         !function.getReturnType()->isFunctionPointerType();
}

}  // namespace

Selection::Selection(Context& context, Twins& twins)
    : context_(context), twins_(twins), is_kept_(context.words.size()) {
  for (const cuda::Declaration& each : context.source.declarations) {
    if (const auto span = context.words.of(each.tokens)) parts_.push_back({*span, &each});
  }
  for (const clang::Decl* each : context.top_level) {
    const unsigned word = context.words.at(each->getLocation());
    index(*each,
          *llvm::partition_point(parts_, [&](const Part& part) { return part.span.last < word; }));
  }
}

void Selection::index(const clang::Decl& declaration, Part& part) {
  const auto* named = dyn_cast<clang::NamedDecl>(&without_template(declaration));
  if (!named || part.declaration->is_scope_edge || declaration.isImplicit()) return;
  const auto* function = dyn_cast<clang::FunctionDecl>(named);
  const auto* variable = dyn_cast<clang::VarDecl>(named);
  if (function && !may_serve_a_constant(*function)) return;
  if (variable && (context_.storage_of(*variable) != Storage::constant || !variable->hasInit()))
    return;
  const auto* alias = dyn_cast<clang::TypedefNameDecl>(named);
  if (alias && alias->getUnderlyingType()->isFunctionPointerType()) return;
  if (const auto* use = dyn_cast<clang::UsingDecl>(named)) {
    const std::string& scope = context_.words[context_.words.at(use->getUsingLoc()) + 1].text;
    if (scope == "std" || scope == "cuda" || scope == "thrust") return;
  }
  if (const auto* use = dyn_cast<clang::UsingDirectiveDecl>(named)) {
    const llvm::StringRef name = use->getNominatedNamespace()->getName();
    if (!context_.is_library(*use->getNominatedNamespace()) || name == "cooperative_groups")
      by_name_[name].push_back(&part);
    return;
  }
  if (const auto* special = dyn_cast<clang::ClassTemplateSpecializationDecl>(named)) {
    // Metal lacks this type, or narrows it to another.
    for (unsigned at = part.span.first;
         at <= part.span.last && !context_.words[at].is(tok::l_brace); ++at) {
      if (context_.words[at].is(tok::kw_double)) return twins_.redundant.push_back(part.span);
    }
    twins_.add(*special, part.span);
    const auto is_method = [](const clang::Decl* each) {
      const auto* method = dyn_cast<clang::CXXMethodDecl>(each);
      return each->isImplicit() || (method && !may_serve_a_constant(*method));
    };
    const bool has_methods =
        llvm::any_of(special->methods(), [](auto* each) { return !each->isImplicit(); });
    part.serves_only_calls = has_methods && llvm::all_of(special->decls(), is_method);
  }
  part.contents.push_back(&declaration);
  if (named->getIdentifier()) by_name_[named->getName()].push_back(&part);
  if (const auto* enumeration = dyn_cast<clang::EnumDecl>(named)) {
    for (const auto* constant : enumeration->enumerators())
      by_name_[constant->getName()].push_back(&part);
  }
}

void Selection::keep_function(Span span) {
  if (llvm::any_of(functions_, [&](Span each) { return each.first == span.first; })) return;
  functions_.push_back(span);
  keep_words(span);
}

void Selection::keep_words(Span span) {
  const Words& words = context_.words;
  for (unsigned at = span.first; at <= span.last; ++at) {
    is_kept_[at] = true;
    if (words[at].is_library_macro)
      for_each_name(words[at].text, [&](auto name) { names_.insert(name); });
    if (words[at].is(tok::identifier) && !context_.values.contains(at))
      names_.insert(words[at].text);
  }
}

std::vector<const clang::Decl*> Selection::keep_what_is_mentioned() {
  std::vector<const clang::Decl*> added;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    names_.insert_range(context_.mentioned.keys());
    if (context_.helpers.contains("cooperative_groups")) names_.insert("cooperative_groups");
    std::vector<Part*> found;
    for (const auto& [name, parts] : by_name_) {
      if (names_.contains(name)) llvm::append_range(found, parts);
    }
    std::ranges::sort(found, {}, [](const Part* part) { return part->span.first; });
    for (Part* part : found) {
      const bool is_called =
          llvm::any_of(functions_, [&](Span each) { return part->span.holds(each.first); });
      if (part->is_kept || (part->serves_only_calls && !is_called)) continue;
      has_grown = true;
      keep(*part, added);
    }
    // A namespace that holds something is as good as mentioned.
    for (const Part& part : parts_) {
      if (!part.declaration || !is_kept_[part.span.first]) continue;
      for_each_name(part.declaration->scope,
                    [&](auto name) { has_grown |= names_.insert(name).second; });
    }
  }
  return added;
}

void Selection::keep(Part& part, std::vector<const clang::Decl*>& added) {
  part.is_kept = true;
  left_out_.clear();
  for (const clang::Decl* each : part.contents) {
    added.push_back(each);
    if (const auto* special = dyn_cast<clang::ClassTemplateSpecializationDecl>(each))
      twins_.check(*special);
    const auto* record = dyn_cast<clang::CXXRecordDecl>(&without_template(*each));
    if (record && record->isThisDeclarationADefinition())
      leave_out_methods(part.declaration->outline, *record);
  }
  unsigned next = part.span.first;
  for (const Span gap : left_out_) {
    if (gap.first > next) keep_words({next, gap.first - 1});
    next = gap.last + 1;
  }
  if (next <= part.span.last) keep_words({next, part.span.last});
}

void Selection::leave_out_methods(const cuda::Outline& outline,
                                  const clang::CXXRecordDecl& record) {
  if (outline.kind != cuda::Outline::Kind::record) return;
  for (const front::TokenSpan tokens : outline.members()) {
    const std::optional<Span> span = context_.words.of(tokens);
    if (!span) continue;
    const auto member = llvm::find_if(record.decls(), [&](const clang::Decl* each) {
      return !each->isImplicit() &&
             span->holds(context_.words.find(each->getLocation()).value_or(~0U));
    });
    const clang::Decl* declared =
        member == record.decls_end() ? nullptr : &without_template(**member);
    const auto* method = llvm::dyn_cast_or_null<clang::FunctionDecl>(declared);
    const auto* inner = llvm::dyn_cast_or_null<clang::CXXRecordDecl>(declared);
    if (inner && inner->isThisDeclarationADefinition())
      leave_out_methods(cuda::Outline(tokens), *inner);
    const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(method);
    const bool is_idle =
        constructor && constructor->param_empty() &&
        (constructor->isDefaulted() ||
         (constructor->hasTrivialBody() &&
          llvm::all_of(constructor->inits(), [](const clang::CXXCtorInitializer* each) {
            return each->isInClassMemberInitializer() ||
                   llvm::isa<clang::IntegerLiteral, clang::FloatingLiteral,
                             clang::CXXBoolLiteralExpr>(each->getInit()->IgnoreImpCasts());
          })));
    if (declared && (!method || is_idle)) continue;
    left_out_.push_back(*span);
    if (method && may_serve_a_constant(*method) && method->isStatic()) {
      by_name_[method->getName()].push_back(&parts_.emplace_back(Part{*span}));
    }
  }
}

void Selection::keep_namespaces() {
  std::vector<const Part*> open;
  for (const Part& part : parts_) {
    if (!part.declaration || !part.declaration->is_scope_edge) continue;
    if (!context_.words[part.span.first].is(tok::r_brace)) {
      open.push_back(&part);
    } else if (!open.empty()) {
      const Span opening = open.back()->span;
      open.pop_back();
      const bool is_named = context_.words[opening.last - 1].is(tok::identifier);
      const bool is_empty =
          std::find(is_kept_.begin() + opening.last, is_kept_.begin() + part.span.first, true) ==
          is_kept_.begin() + part.span.first;
      if (!is_named || (is_empty && !names_.contains(context_.words[opening.last - 1].text)))
        continue;
      keep_words(opening);
      keep_words(part.span);
    }
  }
}

std::vector<bool> Selection::finish() {
  for (const Span span : twins_.redundant)
    std::fill_n(is_kept_.begin() + span.first, span.last - span.first + 1, false);
  keep_namespaces();
  return is_kept_;
}

}  // namespace crosswarp::translation
