#include "compiler/metal/signature.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>

#include "compiler/metal/diagnostics.hpp"
#include "compiler/metal/positions.hpp"
#include "core/limits.hpp"

namespace crosswarp::metal {
namespace {

using clang::LangAS;
using clang::QualType;

[[noreturn]] void fail(const clang::Decl& at, std::string message) {
  fail_at(at.getASTContext().getSourceManager(), at.getLocation(), std::move(message));
}

// A type as so many components of one type that is not made of others.
struct Components {
  QualType type;
  std::uint64_t count = 1;
};

Components components_of(const clang::ASTContext& context, QualType type) {
  const auto repeated = [&](QualType element, std::uint64_t count) {
    const Components inner = components_of(context, element);
    return Components{inner.type, inner.count * count};
  };
  if (const auto* array = context.getAsConstantArrayType(type)) {
    return repeated(array->getElementType(), array->getZExtSize());
  }
  if (const auto* enumeration = type->getAsEnumDecl()) return {enumeration->getIntegerType()};
  const auto* instance =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (!instance ||
      !is_in_library(context.getSourceManager(),
                     instance->getSpecializedTemplate()->getLocation()) ||
      !llvm::is_contained({"vec", "packed_vec", "matrix", "array", "atomic", "_atomic"},
                          instance->getName())) {
    return {type};
  }
  std::uint64_t count = 1;
  for (const clang::TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
    if (argument.getKind() == clang::TemplateArgument::Integral) {
      count *= argument.getAsIntegral().getZExtValue();
    }
  }
  return repeated(instance->getTemplateArgs()[0].getAsType(), count);
}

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

bool contains(const clang::ASTContext& context, QualType type, bool (clang::Type::*is)() const) {
  type = components_of(context, context.getBaseElementType(type)).type;
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (!record) return ((*type).*is)();
  return llvm::any_of(record->fields(), [&](const clang::FieldDecl* field) {
    return contains(context, field->getType(), is);
  });
}

std::string spelling_of(const clang::ASTContext& context, QualType type) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressTagKeyword = true;
  std::string text = in_metal_words(type.getAsString(policy));
  if (text.ends_with(" (*)")) text.replace(text.size() - 3, 3, "*");  // Declared as an array.
  if (text.ends_with(" *") || text.ends_with(" &")) text.erase(text.size() - 2, 1);
  return text;
}

Parameter parameter_for(const clang::ParmVarDecl& declared, bool allows_double) {
  const clang::ASTContext& context = declared.getASTContext();
  const QualType type = declared.getType();
  const QualType pointee = type->getPointeeType();
  Parameter parameter;
  parameter.name = declared.getName().empty()
                       ? fmt::format("argument{}", declared.getFunctionScopeIndex())
                       : declared.getName().str();
  parameter.type = spelling_of(context, type.getUnqualifiedType());
  const auto refuse = [&](const char* why) {
    fail(declared, fmt::format("parameter '{}' ({}) {}", parameter.name, parameter.type, why));
  };
  if (pointee.isNull()) {
    refuse(
        "is neither a buffer nor a position; declare it as `constant T&`, or give it an "
        "attribute such as [[thread_position_in_grid]]");
  }
  const LangAS space = pointee.getAddressSpace();
  if (space == LangAS::Default) {
    refuse("needs an address space: `device`, `constant` or `threadgroup`");
  }
  if (!allows_double && contains(context, pointee, &clang::Type::isDoubleType)) {
    refuse("holds a double, which is not supported; use float");
  }
  if (space != LangAS::opencl_local &&
      contains(context, pointee, &clang::Type::isPointerOrReferenceType)) {
    refuse("holds pointers, and argument buffers are not supported; pass each buffer by itself");
  }

  parameter.kind = space == LangAS::opencl_local ? ParameterKind::group_memory
                   : type->isReferenceType()     ? ParameterKind::value
                                                 : ParameterKind::array;
  parameter.written = !context.getBaseElementType(pointee).isConstQualified();
  if (pointee->isIncompleteType()) return parameter;
  const Components components = components_of(context, pointee);
  parameter.dtype = dtype_of_scalar(context, components.type);
  parameter.components = parameter.dtype ? components.count : 1;
  parameter.element_bytes =
      std::max<std::uint64_t>(context.getTypeSizeInChars(pointee).getQuantity(), 1);
  parameter.alignment = context.getTypeAlignInChars(pointee).getQuantity();
  return parameter;
}

}  // namespace

std::optional<std::int64_t> attribute_value(const clang::Decl& declaration, llvm::StringRef name) {
  for (const auto* annotation : declaration.specific_attrs<clang::AnnotateAttr>()) {
    if (annotation->getAnnotation() != name) continue;
    clang::Expr::EvalResult result;
    if (annotation->args_size() != 1 ||
        !(*annotation->args_begin())->EvaluateAsInt(result, declaration.getASTContext())) {
      fail(declaration, fmt::format("[[{}]] takes one integer", name.str()));
    }
    return result.Val.getInt().getExtValue();
  }
  return std::nullopt;
}

std::optional<PositionVariable> position_of(const clang::VarDecl& variable) {
  const clang::ASTContext& context = variable.getASTContext();
  for (const auto* annotation : variable.specific_attrs<clang::AnnotateAttr>()) {
    const std::string attribute = annotation->getAnnotation().str();
    if (!is_position(attribute)) continue;
    const auto [type, count] = components_of(context, variable.getType());
    const unsigned axes = axes_of_position(attribute);
    if (!type->isIntegerType() || context.getTypeSize(type) < 16 || count > axes) {
      fail(variable, fmt::format("[[{}]] must be {}, not {}", attribute,
                                 axes == 1 ? "a uint or ushort"
                                           : "a uint, uint2 or uint3, or the same of ushort",
                                 spelling_of(context, variable.getType())));
    }
    return PositionVariable{attribute, static_cast<unsigned>(count),
                            static_cast<unsigned>(context.getTypeSize(type))};
  }
  return std::nullopt;
}

KernelInterface interface_of(const clang::FunctionDecl& kernel, const std::string& name,
                             bool allows_double) {
  if (!kernel.getReturnType()->isVoidType() || kernel.isVariadic()) {
    fail(kernel, fmt::format("kernel '{}' must return void and have fixed parameters; write its "
                             "results to a device buffer",
                             name));
  }
  KernelInterface interface;
  Signature& signature = interface.signature;
  signature.name = name;
  signature.location =
      location_text(kernel.getASTContext().getSourceManager(), kernel.getLocation());
  if (const auto limit = attribute_value(kernel, "max_total_threads_per_threadgroup")) {
    if (*limit < 1) fail(kernel, "[[max_total_threads_per_threadgroup]] must be at least 1");
    signature.max_group_size = std::min<std::int64_t>(*limit, max_group_size);
  }
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    if (auto position = position_of(*parameter)) {
      interface.inputs.push_back({.from = Input::From::position, .position = std::move(*position)});
    } else if (attribute_value(*parameter, "function_constant") == 0 &&
               parameter->getType()->isPointerOrReferenceType()) {
      interface.inputs.push_back({.from = Input::From::nowhere});
    } else {
      signature.parameters.push_back(parameter_for(*parameter, allows_double));
      const LangAS space = parameter->getType()->getPointeeType().getAddressSpace();
      interface.inputs.push_back({.is_constant = space == LangAS::opencl_constant});
    }
  }
  return interface;
}

}  // namespace crosswarp::metal
