// Writes address spaces into types.
#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {

using clang::QualType;

// An address space follows the star of a pointer that is in it, and else joins the specifiers.
void Rewriter::rewrite_type(const clang::TypeSourceInfo* type, const Levels& levels, unsigned name,
                            std::string own_space, bool is_parameter) {
  if (!type) return;
  unsigned level = 1;
  const auto space_at = [&](unsigned at) {
    return name_of(at < levels.size() ? spaces_[levels[at]] : Space::device);
  };
  clang::TypeLoc part = type->getTypeLoc();
  while (true) {
    part = part.getUnqualifiedLoc();
    clang::SourceLocation sigil;
    if (const auto array = part.getAs<clang::ArrayTypeLoc>()) {
      const Expr* size = array.getSizeExpr();
      if (size && !size->isInstantiationDependent()) {
        spaces_.analyse(instance_, *size);
        visit(size);
      }
      if (std::exchange(is_parameter, false)) own_space = space_at(level++);
    } else if (const auto pointer = part.getAs<clang::PointerTypeLoc>()) {
      sigil = pointer.getSigilLoc();
    } else if (const auto reference = part.getAs<clang::ReferenceTypeLoc>()) {
      sigil = reference.getSigilLoc();
      level = 0;
    } else if (const auto pack = part.getAs<clang::PackExpansionTypeLoc>()) {
      part = pack.getPatternLoc();
      continue;
    } else if (!part.getAs<clang::ParenTypeLoc>() && !part.getAs<clang::AdjustedTypeLoc>() &&
               !part.getAs<clang::AttributedTypeLoc>() &&
               !part.getAs<clang::MacroQualifiedTypeLoc>()) {
      break;
    }
    if (sigil.isValid()) {
      if (part.getType()->getPointeeType()->isFunctionType()) return;
      if (!own_space.empty()) edits_.append(words_.at(sigil), " " + own_space + " ");
      own_space = space_at(level++);
      is_parameter = false;
    }
    part = part.getNextTypeLoc();
  }
  qualify(part, Levels(llvm::drop_begin(levels, std::min<std::size_t>(level - 1, levels.size()))),
          own_space, name);
}

// In `float *a, b;` the declarators share their specifiers, so the list may have to be split.
void Rewriter::qualify(clang::TypeLoc base, const Levels& levels, const std::string& space,
                       unsigned name) {
  const std::optional<unsigned> first = words_.find(base.getBeginLoc());
  if (!first) return;
  Span span{*first, words_.find(base.getEndLoc()).value_or(*first)};
  const auto is_specifier = [&](unsigned at) {
    return words_[at].is(tok::kw_const, tok::kw_volatile, tok::kw_constexpr, tok::kw_typedef);
  };
  while (is_specifier(span.first - 1)) --span.first;
  while (is_specifier(span.last + 1)) ++span.last;
  const bool is_first = !specifiers_.contains(*first);
  if (is_first) rewrite_pointer_arguments(base, levels);
  if (const auto computed = base.getAs<clang::DecltypeTypeLoc>(); computed && is_first) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(computed.getUnderlyingExpr());
    if (call && !call->isInstantiationDependent() && call->getDirectCallee() &&
        context_.is_library(*call->getDirectCallee()) && call->getNumArgs() != 0) {
      spaces_.analyse(instance_, *call);
      visit(call);
    }
  }
  const auto name_in = [&](Edits& edits) {
    const clang::CXXRecordDecl* record = split_class(context_, base.getType());
    for (unsigned at = span.first;
         record && !spaces_.copy_for(*record, levels).empty() && at <= span.last; ++at) {
      if (words_[at].text == name_of(*record)) edits.replace(at, copy_name(*record, levels));
    }
  };
  const std::string prefix = space.empty() ? "" : space + " ";
  Specifiers& shared = specifiers_[*first];
  if (is_first) shared.unqualified = edits_.within(span);
  Edits own = shared.unqualified;
  name_in(own);
  const std::string text = prefix + own.copy(words_, span);
  if (is_first) {
    name_in(edits_);
    if (!space.empty()) edits_.prepend(*first, prefix);
  } else if (shared.latest != text) {
    while (name > span.last && !words_[name].is(tok::comma)) --name;
    edits_.replace(name, "; " + text);
  }
  shared.latest = text;
}

// In `Pair<float*>` the pointer is in the space of the member that has its type.
void Rewriter::rewrite_pointer_arguments(clang::TypeLoc base, const Levels& object) {
  const auto list = base.getAs<clang::TemplateSpecializationTypeLoc>();
  const clang::CXXRecordDecl* record = base.getType()->getAsCXXRecordDecl();
  for (unsigned at = 0; list && record && at < list.getNumArgs(); ++at) {
    const clang::TypeSourceInfo* type = list.getArgLoc(at).getTypeSourceInfo();
    if (!type || !type->getType()->isPointerType()) continue;
    Levels levels;
    for (const clang::FieldDecl* field : record->fields()) {
      if (context_.ast.hasSameUnqualifiedType(context_.ast.getBaseElementType(field->getType()),
                                              type->getType()))
        levels = spaces_.of_field(object, *field);
    }
    rewrite_type(type, levels, 0);
  }
}

void Rewriter::check_type(QualType type, clang::SourceLocation where, bool is_in_memory) {
  type = type.getNonReferenceType();
  for (; type->isPointerType() || type->isArrayType(); is_in_memory = true) {
    type = QualType(type->getPointeeOrArrayElementType(), 0);
  }
  const unsigned components = components_of(context_, type);
  context_.packs_triples |= is_in_memory && components == 3;
  if (components != 0) type = type->getAsRecordDecl()->field_begin()->getType();
  if (const auto* record = type->getAsCXXRecordDecl(); record && is_in_memory)
    check_layout(*record, where);
  if (type->isDoubleType()) context_.meet_double(where);
  if (const auto* generic = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
          type->getAsCXXRecordDecl())) {
    if (context_.is_library(*generic) && generic->getName() == "tuple")
      context_.tuple_sizes.insert(generic->getTemplateArgs()[0].pack_size());
    for (const clang::FieldDecl* field : generic->fields()) {
      if (!field->getType()->isPointerOrReferenceType()) check_type(field->getType(), where, true);
    }
  }
}

}  // namespace crosswarp::translation
