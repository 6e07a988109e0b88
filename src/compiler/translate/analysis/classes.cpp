#include "compiler/translate/analysis/classes.hpp"

#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>

#include "compiler/cuda/signature.hpp"
#include "compiler/translate/analysis/types.hpp"

namespace crosswarp::translation {
namespace {

using clang::CXXRecordDecl;
using clang::QualType;

void add_members(const Context& context, const Member& whole, std::vector<Member>& members);

void add_parts(const Context& context, const Member& whole, std::vector<Member>& members) {
  const CXXRecordDecl& record = *whole.type->getAsCXXRecordDecl();
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    const std::string step =
        member_for_base(context, record, *base.getType()->getAsCXXRecordDecl());
    add_parts(context, {whole.name, whole.path + "." + step, base.getType()}, members);
  }
  for (const clang::FieldDecl* field : record.fields()) {
    const std::string step = field->getName().empty() ? "" : "." + allowed_name(field->getName());
    add_members(context, {whole.name + step, whole.path + step, field->getType()}, members);
  }
}

void add_members(const Context& context, const Member& whole, std::vector<Member>& members) {
  const CXXRecordDecl* record = whole.type->getAsCXXRecordDecl();
  if (record && record->isEmpty()) return;
  if (whole.type->isPointerType() || !cuda::holds_pointers(context.ast, whole.type))
    return members.push_back(whole);
  if (record) return add_parts(context, whole, members);
  const clang::ConstantArrayType* array = context.ast.getAsConstantArrayType(whole.type);
  for (std::uint64_t index = 0; array && index < array->getZExtSize(); ++index) {
    const std::string step = fmt::format("[{}]", index);
    add_members(context, {whole.name + step, whole.path + step, array->getElementType()}, members);
  }
}

}  // namespace

std::vector<Member> members_of(const Context& context, QualType parameter) {
  std::vector<Member> members;
  add_members(context, {"", "", parameter}, members);
  return members;
}

bool is_whole(const std::vector<Member>& members) {
  return members.size() == 1 && members.front().path.empty();
}

std::string member_for_base(const Context& context, const CXXRecordDecl& derived,
                            const CXXRecordDecl& base) {
  const auto* const found =
      llvm::find_if(derived.bases(), [&](const clang::CXXBaseSpecifier& each) {
        return each.getType()->getAsCXXRecordDecl() == &base;
      });
  return member_for_base(context, found - derived.bases_begin());
}

std::string member_for_base(const Context& context, unsigned index) {
  return context.unused_name(index == 0 ? "base" : fmt::format("base{}", index + 1));
}

std::vector<QualType> parts_of(const CXXRecordDecl& record) {
  std::vector<QualType> parts;
  if (!record.hasDefinition()) return parts;
  for (const clang::CXXBaseSpecifier& base : record.bases()) parts.push_back(base.getType());
  for (const clang::FieldDecl* field : record.fields()) parts.push_back(field->getType());
  return parts;
}

const CXXRecordDecl& pattern_of(const CXXRecordDecl& record) {
  const CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  return *(pattern ? pattern : &record);
}

std::vector<const CXXRecordDecl*> instantiations_of(const CXXRecordDecl& pattern) {
  const auto* partial = llvm::dyn_cast<clang::ClassTemplatePartialSpecializationDecl>(&pattern);
  const auto* generic =
      partial ? partial->getSpecializedTemplate() : pattern.getDescribedClassTemplate();
  std::vector<const CXXRecordDecl*> found;
  if (!generic) return found;
  for (const CXXRecordDecl* each : generic->specializations()) {
    if (each->hasDefinition() && &pattern_of(*each) == &pattern) found.push_back(each);
  }
  return found;
}

llvm::StringRef name_of(const clang::TagDecl& type) {
  const clang::TypedefNameDecl* alias = type.getTypedefNameForAnonDecl();
  return alias ? alias->getName() : type.getName();
}

// A class that points to others with pointers might reach itself.
const CXXRecordDecl* split_class(const Context& context, QualType type) {
  if (!context.splits_classes) return nullptr;
  type = context.ast.getBaseElementType(type);
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (const auto* dependent = type->getAs<clang::TemplateSpecializationType>();
      dependent && !record) {
    const clang::TemplateDecl* generic = dependent->getTemplateName().getAsTemplateDecl();
    record = generic ? llvm::dyn_cast_or_null<CXXRecordDecl>(generic->getTemplatedDecl()) : nullptr;
  }
  if (!record || !record->hasDefinition() || context.is_library(*record) ||
      record->getNumBases() != 0 || name_of(*record).empty() ||
      !record->getDeclContext()->getRedeclContext()->isFileContext()) {
    return nullptr;
  }
  const bool is_plain = llvm::none_of(record->fields(), [&](const clang::FieldDecl* field) {
    const QualType element = context.ast.getBaseElementType(field->getType());
    if (!element->isPointerType()) return element->isReferenceType();
    const CXXRecordDecl* target = element->getPointeeCXXRecordDecl();
    return (!target || target->hasDefinition()) &&
           cuda::holds_pointers(context.ast, element->getPointeeType());
  });
  return is_plain ? record->getDefinition() : nullptr;
}

}  // namespace crosswarp::translation
