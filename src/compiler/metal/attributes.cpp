// The attributes that `Rewriter` writes for Metal's address spaces. Clang finds them by name.
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Sema/ParsedAttr.h>

namespace crosswarp::metal {
namespace {

/// Follows each `threadgroup`, and makes a local variable in that space static: one for the group.
struct GroupAttribute final : clang::ParsedAttrInfo {
  GroupAttribute() {
    static constexpr Spelling spelling{clang::ParsedAttr::AS_GNU, "cw_group"};
    Spellings = spelling;
  }

  AttrHandling handleDeclAttribute(clang::Sema&, clang::Decl* declaration,
                                   const clang::ParsedAttr&) const override {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable && variable->isLocalVarDecl() &&
        variable->getType().getAddressSpace() == clang::LangAS::opencl_local) {
      variable->setStorageClass(clang::SC_Static);
    }
    return AttributeApplied;
  }
};

/// Gives a member function's `this` an address space. Clang's OpenCL mode can too, but it also puts
/// temporaries in a space of their own, which then leaks into deduced types.
///
/// Clang ignores the space of a thread's object if the function has that object's const and
/// volatile, so the function is made `restrict` too, which no object is. That ties it with an
/// overload that names no space, and an `enable_if` breaks the tie.
struct MethodSpaceAttribute final : clang::ParsedAttrInfo {
  MethodSpaceAttribute() {
    static constexpr Spelling spellings[] = {{clang::ParsedAttr::AS_GNU, "cw_device_method"},
                                             {clang::ParsedAttr::AS_GNU, "cw_constant_method"},
                                             {clang::ParsedAttr::AS_GNU, "cw_threadgroup_method"}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(clang::Sema&, clang::Decl* declaration,
                                   const clang::ParsedAttr& attribute) const override {
    auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(declaration);
    if (!method) return AttributeNotApplied;
    const llvm::StringRef name = attribute.getAttrName()->getName();
    const clang::LangAS space = name.contains("device")     ? clang::LangAS::opencl_global
                                : name.contains("constant") ? clang::LangAS::opencl_constant
                                                            : clang::LangAS::opencl_local;
    const bool has_object = !llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(method);
    const auto in_space = [&](clang::QualType type) {
      const auto* function = type->castAs<clang::FunctionProtoType>();
      clang::FunctionProtoType::ExtProtoInfo details = function->getExtProtoInfo();
      details.TypeQuals.setAddressSpace(space);
      if (has_object) details.TypeQuals.addRestrict();
      return method->getASTContext().getFunctionType(function->getReturnType(),
                                                     function->getParamTypes(), details);
    };
    method->setType(in_space(method->getType()));
    clang::TypeSourceInfo* written = method->getTypeSourceInfo();
    if (llvm::isa<clang::FunctionProtoType>(written->getType())) {
      written->overrideType(in_space(written->getType()));
    }
    if (has_object) {
      clang::ASTContext& context = method->getASTContext();
      auto* always =
          clang::CXXBoolLiteralExpr::Create(context, true, context.BoolTy, attribute.getLoc());
      method->addAttr(clang::EnableIfAttr::CreateImplicit(context, always, "", attribute.getLoc()));
    }
    return AttributeApplied;
  }
};

const clang::ParsedAttrInfoRegistry::Add<GroupAttribute> group_attribute("cw_group", "");
const clang::ParsedAttrInfoRegistry::Add<MethodSpaceAttribute> method_attribute("cw_method", "");

}  // namespace
}  // namespace crosswarp::metal
