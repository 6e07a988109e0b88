#include "compiler/front/parameters.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <fmt/core.h>

#include "compiler/front/diagnostics.hpp"

namespace crosswarp::front {
namespace {

using clang::QualType;

bool is_complex64(QualType type) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (!record) return false;
  std::string fields;
  for (const clang::FieldDecl* field : record->fields()) {
    fields += field->getType()->isFloat32Type() ? field->getName().str() + " " : "? ";
  }
  return fields == "real imag ";
}

std::optional<Dtype> dtype_of_scalar(const clang::ASTContext& context, QualType type) {
  if (type->isBooleanType()) return Dtype::bool_;
  if (type->isFloat16Type()) return Dtype::float16;
  if (type->isBFloat16Type()) return Dtype::bfloat16;
  if (type->isFloat32Type()) return Dtype::float32;
  if (type->isDoubleType()) return Dtype::float64;
  if (is_complex64(type)) return Dtype::complex64;
  if (!type->isIntegerType() || context.getTypeSize(type) > 64) return std::nullopt;
  constexpr Dtype with_sign[] = {Dtype::int8, Dtype::int16, Dtype::int32, Dtype::int64};
  constexpr Dtype without_sign[] = {Dtype::uint8, Dtype::uint16, Dtype::uint32, Dtype::uint64};
  return (type->isSignedIntegerType() ? with_sign
                                      : without_sign)[llvm::Log2_64(context.getTypeSize(type) / 8)];
}

}  // namespace

Components components_of(const clang::ASTContext& context, QualType type, PartsOf parts_of) {
  std::optional<Components> parts;
  if (const auto* array = context.getAsConstantArrayType(type)) {
    parts = {array->getElementType(), array->getZExtSize()};
  } else if (const auto* enumeration = type->getAsEnumDecl()) {
    return {enumeration->getIntegerType()};
  } else if (const auto* record = type->getAsCXXRecordDecl()) {
    parts = parts_of(*record);
  }
  if (!parts) return {type};
  const Components inner = components_of(context, parts->type, parts_of);
  return {inner.type, inner.count * parts->count};
}

void describe_element(const clang::ASTContext& context, QualType element, PartsOf parts_of,
                      Parameter& parameter) {
  parameter.written = !context.getBaseElementType(element).isConstQualified();
  if (element->isIncompleteType()) return;
  const Components components = components_of(context, element, parts_of);
  parameter.dtype = dtype_of_scalar(context, components.type);
  parameter.components = parameter.dtype ? components.count : 1;
  parameter.element_bytes =
      std::max<std::uint64_t>(context.getTypeSizeInChars(element).getQuantity(), 1);
  parameter.alignment = context.getTypeAlignInChars(element).getQuantity();
}

std::string name_of_parameter(const clang::ParmVarDecl& declared) {
  if (declared.getName().empty()) {
    return fmt::format("argument{}", declared.getFunctionScopeIndex());
  }
  return declared.getName().str();
}

std::string name_with_arguments(const clang::NamedDecl& declared) {
  clang::PrintingPolicy policy = declared.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  declared.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  return name;
}

std::string spelling_of(const clang::ASTContext& context, QualType type) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressTagKeyword = true;
  std::string text = type.getAsString(policy);
  if (text.ends_with(" (*)")) text.replace(text.size() - 3, 3, "*");  // Declared as an array.
  if (text.ends_with(" *") || text.ends_with(" &")) text.erase(text.size() - 2, 1);
  return text;
}

void fail(const clang::Decl& at, std::string message) {
  fail_at(at.getASTContext().getSourceManager(), at.getLocation(), std::move(message));
}

}  // namespace crosswarp::front
