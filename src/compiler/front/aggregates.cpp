#include "compiler/front/aggregates.hpp"

#include <clang/AST/DeclTemplate.h>

#include "compiler/front/private_member.hpp"

namespace crosswarp::front {

struct ClassDefinition {
  friend auto member_of(ClassDefinition);
};
template struct Expose<ClassDefinition, &clang::CXXRecordDecl::data>;

void restore_aggregate(clang::CXXRecordDecl& record) {
  if (!record.hasDefinition() || !record.hasUserDeclaredConstructor() || record.isPolymorphic() ||
      record.hasPrivateFields() || record.hasProtectedFields() ||
      record.hasInheritedConstructor()) {
    return;
  }
  for (const clang::Decl* member : record.decls()) {
    const auto* constructor =
        llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(member->getAsFunction());
    if (constructor && (constructor->isUserProvided() || constructor->isExplicit())) return;
  }
  (record.*member_of(ClassDefinition{}))().Aggregate = true;
}

}  // namespace crosswarp::front
