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
  qualify(part, own_space, name);
}

// In `float *a, b;` the declarators share their specifiers, so the list may have to be split.
void Rewriter::qualify(clang::TypeLoc base, const std::string& space, unsigned name) {
  const std::optional<unsigned> first = words_.find(base.getBeginLoc());
  if (!first) return;
  Span span{*first, words_.find(base.getEndLoc()).value_or(*first)};
  const auto is_specifier = [&](unsigned at) {
    return words_[at].is(tok::kw_const, tok::kw_volatile, tok::kw_constexpr, tok::kw_typedef);
  };
  while (is_specifier(span.first - 1)) --span.first;
  while (is_specifier(span.last + 1)) ++span.last;
  const auto [earlier, is_first] =
      specifiers_.try_emplace(*first, space, edits_.copy(words_, span));
  const std::string prefix = space.empty() ? "" : space + " ";
  if (is_first) {
    if (!space.empty()) edits_.prepend(*first, prefix);
  } else if (earlier->second.space != space) {
    while (name > span.last && !words_[name].is(tok::comma)) --name;
    edits_.replace(name, fmt::format("; {}{}", prefix, earlier->second.text));
    earlier->second.space = space;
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
  if (type->isDoubleType()) context_.meet_double(where);
  if (const auto* generic = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
          type->getAsCXXRecordDecl())) {
    for (const clang::FieldDecl* field : generic->fields()) {
      if (!field->getType()->isPointerOrReferenceType()) check_type(field->getType(), where, true);
    }
  }
}

}  // namespace crosswarp::translation
