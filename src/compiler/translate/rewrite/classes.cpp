// A base becomes a member, as Metal has no derived classes. A class whose objects point into
// different address spaces is copied for each choice of them.
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/core.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {
namespace {

using clang::CXXRecordDecl;
using llvm::dyn_cast;
using llvm::isa;

bool is_to_base(const clang::CastExpr& cast) {
  return cast.getCastKind() == clang::CK_DerivedToBase ||
         cast.getCastKind() == clang::CK_UncheckedDerivedToBase;
}

const CXXRecordDecl& class_of(const clang::Expr& object) {
  const clang::QualType type = object.getType();
  return *(type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl());
}

// "base.base". The library's classes have no bases in Metal.
std::string path_of(const Context& context, const clang::CastExpr& cast) {
  std::string path;
  const CXXRecordDecl* derived = &class_of(*cast.getSubExpr());
  for (const clang::CXXBaseSpecifier* step : cast.path()) {
    if (context.is_library(*derived)) break;
    const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    path += (path.empty() ? "" : ".") + member_for_base(context, *derived, *base);
    derived = base;
  }
  return path;
}

// A template's base is known only in its instantiations.
const CXXRecordDecl* base_of(const CXXRecordDecl& record, unsigned index) {
  for (const CXXRecordDecl* each : instantiations_of(record)) {
    if (index < each->getNumBases())
      return each->bases_begin()[index].getType()->getAsCXXRecordDecl();
  }
  return record.bases_begin()[index].getType()->getAsCXXRecordDecl();
}

void add_types_and_constants(const CXXRecordDecl* record,
                             llvm::SmallVectorImpl<const clang::NamedDecl*>& out) {
  if (!record || !record->hasDefinition()) return;
  for (const clang::Decl* each : record->decls()) {
    if (each->isImplicit()) continue;
    if (isa<clang::TypedefNameDecl, clang::TagDecl, clang::VarDecl>(each))
      out.push_back(llvm::cast<clang::NamedDecl>(each));
    const auto* enumeration = dyn_cast<clang::EnumDecl>(each);
    if (enumeration && !enumeration->isScoped())
      llvm::append_range(out, enumeration->enumerators());
  }
  for (const clang::CXXBaseSpecifier& base : record->bases())
    add_types_and_constants(base.getType()->getAsCXXRecordDecl(), out);
}

}  // namespace

void Rewriter::rewrite_class(const CXXRecordDecl& record) {
  std::vector<std::string> added;
  for (const auto [index, base] : llvm::enumerate(record.bases())) {
    if (base.isVirtual() || base.isPackExpansion())
      context_.refuse(base.getBeginLoc(), "Metal has no derived classes; make this base a member");
    const std::string type =
        Edits().copy(words_, words_.of(base.getTypeSourceInfo()->getTypeLoc().getSourceRange()));
    added.push_back(fmt::format("{} {};", type, member_for_base(context_, index)));
    if (std::string names = inherited_names(record, index, type); !names.empty())
      added.push_back(std::move(names));
  }
  const unsigned brace = words_.at(record.getBraceRange().getBegin());
  if (!added.empty())
    edits_.replace({words_.at(record.bases_begin()->getBeginLoc()) - 1, brace - 1}, "");
  // CUDA never constructs shared memory, and Metal wants a constructor for it.
  if (record.hasUserDeclaredConstructor() && context_.shared_classes.contains(record.getLocation()))
    added.push_back(copy_name(record, copy_) + "() threadgroup = default;");
  if (added.empty()) return;
  if (record.isClass()) {
    added.insert(added.begin(), "public:");
    if (!words_[brace + 1].is(tok::kw_public, tok::kw_private, tok::kw_protected))
      added.emplace_back("private:");
  }
  for (const std::string& each : llvm::reverse(added)) edits_.append(brace, mark::statement + each);
}

// Declares again the base's types and constants that the source names.
std::string Rewriter::inherited_names(const CXXRecordDecl& record, unsigned index,
                                      const std::string& base) {
  llvm::SmallVector<const clang::NamedDecl*> members;
  add_types_and_constants(base_of(record, index), members);
  std::string text;
  llvm::StringSet<> seen;
  for (const clang::NamedDecl* each : members) {
    if (!each->getIdentifier() || each->getAccess() == clang::AS_private ||
        context_.unused_name(each->getNameAsString()) == each->getName() ||
        llvm::any_of(
            record.lookup(each->getDeclName()),
            [](auto* own) {
              return !isa<clang::UsingShadowDecl, clang::UsingDecl, clang::UnresolvedUsingValueDecl,
                          clang::UnresolvedUsingTypenameDecl>(own);
            }) ||
        !seen.insert(each->getName()).second) {
      continue;
    }
    const auto* value = dyn_cast<clang::ValueDecl>(each);
    if (value && value->getType()->isArrayType()) continue;
    if (!text.empty()) text += mark::statement;
    text += fmt::format(fmt::runtime(value ? "static constexpr constant auto {0} = {1}::{0};"
                                           : "using {0} = typename {1}::{0};"),
                        allowed_name(each->getName()), base);
  }
  return text;
}

void Rewriter::rewrite_base_initialiser(const clang::CXXCtorInitializer& initialiser) {
  const auto& derived = *llvm::cast<clang::CXXMethodDecl>(function_)->getParent();
  edits_.replace(
      words_.of(initialiser.getBaseClassLoc().getSourceRange()),
      member_for_base(context_, derived, *initialiser.getBaseClass()->getAsCXXRecordDecl()));
}

void Rewriter::visit_inherited_member(const clang::MemberExpr& member) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(member.getMemberDecl());
  if (method && method->isStatic()) {
    const CXXRecordDecl* owner = method->getParent();
    if (context_.is_library(*owner) || owner == &class_of(*member.getBase())) return;
    return edits_.replace(
        {span_of(member).first, words_.at(member.getMemberLoc()) - 1},
        metal_type(context_, context_.ast.getCanonicalTagType(owner), function_) + "::");
  }
  std::string path;
  for (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(member.getBase()); cast;
       cast = dyn_cast<clang::ImplicitCastExpr>(cast->getSubExpr())) {
    if (!is_to_base(*cast)) continue;
    member_casts_.insert(cast);
    if (const std::string step = path_of(context_, *cast); !step.empty())
      path.insert(0, step + ".");
  }
  const std::optional<unsigned> name = words_.find(member.getMemberLoc());
  if (path.empty()) return;
  // A conversion that the source does not spell.
  if (!name) return edits_.wrap(span_of(member), "(", ")." + path.substr(0, path.size() - 1));
  const unsigned first =
      member.hasQualifier() ? words_.at(member.getQualifierLoc().getBeginLoc()) : *name;
  const unsigned last = *name - words_[*name - 1].is(tok::kw_template);
  if (first < last) edits_.replace({first, last - 1}, "");
  edits_.prepend(std::min(first, last), path);
}

void Rewriter::visit_class_cast(const clang::CastExpr& cast) {
  if (cast.getCastKind() == clang::CK_BaseToDerived) {
    const CXXRecordDecl* derived = &class_of(cast);
    for (const clang::CXXBaseSpecifier* step : cast.path()) {
      if (step != derived->bases_begin()) {
        context_.refuse(cast.getExprLoc(),
                        "in Metal a base is a member, and only the first can be cast to its "
                        "class; list this base first");
      }
      derived = step->getType()->getAsCXXRecordDecl();
    }
    if (isa<clang::CXXStaticCastExpr>(cast))
      edits_.replace(span_of(cast).first, "reinterpret_cast");
  }
  if (!is_to_base(cast) || member_casts_.contains(&cast)) return;
  const std::string path = path_of(context_, cast);
  if (path.empty()) return;
  const Span span = span_of(*cast.getSubExpr());
  const bool is_pointer = cast.getType()->isPointerType();
  const bool is_word = span.first == span.last;
  edits_.wrap(span, std::string(is_pointer ? "&" : "") + (is_word ? "" : "("),
              std::string(is_word ? "" : ")") + (is_pointer ? "->" : ".") + path);
}

// A member takes its whole size, where a base may lend its padding. Metal aligns a `long4` to 32
// bytes.
void Rewriter::check_layout(const CXXRecordDecl& record, clang::SourceLocation where) {
  if (!record.hasDefinition() || record.isDependentType() || record.isInvalidDecl() ||
      context_.is_library(record) || record.isEmpty())
    return;
  const clang::ASTRecordLayout& layout = context_.ast.getASTRecordLayout(&record);
  std::int64_t end = 0;
  bool is_alike = true;
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    const CXXRecordDecl* part = base.getType()->getAsCXXRecordDecl();
    if (base.isVirtual()) return;
    const std::int64_t offset = context_.ast.toBits(layout.getBaseClassOffset(part));
    is_alike &= offset >= end;
    end = offset + std::int64_t(context_.ast.getTypeSize(base.getType()));
  }
  constexpr unsigned long4_bits = 256;
  for (const clang::FieldDecl* field : record.fields()) {
    const auto offset = std::int64_t(layout.getFieldOffset(field->getFieldIndex()));
    const clang::QualType type = context_.ast.getBaseElementType(field->getType());
    is_alike &= offset >= end;
    if (components_of(context_, type) == 4 && metal_type(context_, type).ends_with("long4"))
      is_alike &=
          offset % long4_bits == 0 && context_.ast.toBits(layout.getSize()) % long4_bits == 0;
  }
  if (is_alike) return;
  context_.refuse(where,
                  fmt::format("'{}' would have another layout in Metal's memory; make its bases "
                              "members, and align any vector of four longs to 32 bytes",
                              name_of(record).str()));
}

// It is the class's own name if all its pointers are to device memory.
std::string Rewriter::copy_name(const CXXRecordDecl& record, const Levels& levels) {
  const Levels spaces = spaces_.copy_for(record, levels);
  std::string name = allowed_name(name_of(record));
  if (spaces.empty()) return name + (context_.renamed_types.contains(name) ? "_" : "");
  context_.copies[&pattern_of(record)].insert({spaces.begin(), spaces.end()});
  for (const Unknown each : llvm::drop_begin(spaces))
    name += fmt::format("_{}", name_of(spaces_[each]));
  return context_.unused_name(name);
}

void Rewriter::rename_class(Span span, const CXXRecordDecl& record, const Levels& levels) {
  if (spaces_.copy_for(record, levels).empty()) return;
  const std::string name = copy_name(record, levels);
  for (unsigned at = span.first; at <= span.last; ++at) {
    const Edit* edit = edits_.find(at);
    if (words_[at].text == name_of(record) && !(edit && edit->text)) edits_.replace(at, name);
  }
}

void Rewriter::rewrite_copy(const CXXRecordDecl& record, const Levels& levels, Span span) {
  copy_ = levels;
  const clang::Decl* generic = record.getDescribedClassTemplate();
  rewrite_declaration(generic ? *generic : record);
  rename_class(span, record, levels);
}

}  // namespace crosswarp::translation
