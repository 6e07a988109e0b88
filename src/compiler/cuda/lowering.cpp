#include "compiler/cuda/lowering.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>

#include "compiler/cuda/arithmetic.hpp"
#include "compiler/cuda/entry_point.hpp"
#include "compiler/cuda/kernel_code.hpp"
#include "compiler/cuda/positions.hpp"
#include "compiler/front/entry_point.hpp"
#include "compiler/front/initialisers.hpp"
#include "compiler/front/parameters.hpp"
#include "compiler/ir/finish.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/refusal.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::cuda {
namespace {

using Kernels = llvm::MapVector<llvm::Function*, KernelInterface>;

// Any other is a constant, or group memory.
bool is_host_reachable(const clang::VarDecl& variable) {
  const clang::ASTContext& context = variable.getASTContext();
  return !is_shared(variable) && !variable.getType()->isReferenceType() &&
         !context.getBaseElementType(variable.getType()).isConstQualified();
}

void add_variable(llvm::GlobalVariable& global, const clang::VarDecl& declared,
                  ir::Surroundings& surroundings) {
  global.setExternallyInitialized(false);
  if (global.isDeclaration()) return;
  if (is_shared(declared)) {
    if (global.getAddressSpace() != ir::group_space) {
      ir::internal_error("a __shared__ variable was overlooked");
    }
    if (!global.getDataLayout().getTypeAllocSize(global.getValueType()).isZero()) return;
    global.setInitializer(nullptr);
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
    global.setComdat(nullptr);
  } else if (is_host_reachable(declared)) {
    global.setConstant(false);
    surroundings.variables.push_back({&global, variable_for(*declared.getDefinition())});
  }
}

// `__restrict__` tells LLVM that nothing else touches an array during a call, not even the other
// threads that a barrier waits for. To nvcc it means less.
void forget_restrict(llvm::Function& function) {
  for (llvm::Argument& argument : function.args()) {
    if (!argument.hasStructRetAttr()) argument.removeAttr(llvm::Attribute::NoAlias);
  }
}

void lower_launches(llvm::Module& module, llvm::ArrayRef<llvm::GlobalObject*> used,
                    const llvm::Function& root, const Kernels& kernels) {
  llvm::Function* launch = module.getFunction(launch_function);
  if (!launch) return;
  for (llvm::User* user : llvm::make_early_inc_range(launch->users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (!call || (call->getFunction() != &root && !llvm::is_contained(used, call->getFunction()))) {
      continue;
    }
    const auto child = kernels.find(llvm::dyn_cast<llvm::Function>(call->getArgOperand(0)));
    if (child == kernels.end()) {
      ir::refuse(*call, "launching through a pointer is not supported; name the kernel");
    }
    lower_launch(*call, child->second);
  }
}

void find_variables(const clang::DeclContext& scope, std::vector<clang::VarDecl*>& found) {
  for (clang::Decl* declaration : scope.noload_decls()) {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
      find_variables(*llvm::cast<clang::DeclContext>(declaration), found);
    }
    auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable && !variable->isTemplated() && variable == variable->getDefinition() &&
        (variable->hasAttr<clang::CUDADeviceAttr>() ||
         variable->hasAttr<clang::CUDAConstantAttr>()) &&
        is_host_reachable(*variable)) {
      found.push_back(variable);
    }
  }
}

}  // namespace

LoweredKernel lower_kernel(ClangRun& clang, clang::FunctionDecl& kernel, const std::string& name) {
  clang.complete_parameters(kernel);
  const KernelInterface interface = interface_of(kernel, name);
  llvm::LLVMContext context;
  const auto generator = clang.generate({&kernel}, context);
  llvm::Module& module = *generator->GetModule();
  llvm::Function& root = *module.getFunction(generator->GetMangledName(&kernel));
  ir::set_kernel_location(root, interface.signature.location);
  remove_annotations(module);
  define_positions(module);
  for (llvm::Function& function : module) {
    forget_restrict(function);
    follow_nvidias_arithmetic(function);
  }

  const std::vector<llvm::GlobalObject*> used = used_by(root);
  ir::Surroundings surroundings;
  Kernels launchable;
  for (llvm::GlobalObject* object : used) {
    const clang::Decl* declared = generator->GetDeclForMangledName(object->getName());
    if (const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(declared)) {
      add_variable(*llvm::cast<llvm::GlobalVariable>(object), *variable, surroundings);
    } else if (declared && declared->hasAttr<clang::CUDAGlobalAttr>()) {
      const clang::FunctionDecl* child = declared->getAsFunction()->getDefinition();
      if (!child) fail(*declared, "this kernel is launched, but has no definition; add its body");
      clang.complete_parameters(*child);
      launchable[llvm::cast<llvm::Function>(object)] =
          object == &root ? interface : interface_of(*child, name_with_arguments(*child));
    }
  }
  lower_launches(module, used, root, launchable);
  llvm::Function& entry = add_entry_point(root, interface);
  for (const auto& [function, its] : launchable) {
    surroundings.kernels.push_back(
        {function, function == &root ? &entry : &add_entry_point(*function, its), its.signature});
  }
  return ir::finish_kernel(module, interface.signature, std::move(surroundings));
}

std::vector<Variable> list_variables(ClangRun& clang, const Omissions& omissions) {
  std::vector<clang::VarDecl*> found;
  find_variables(*clang.context().getTranslationUnitDecl(), found);
  // One that is refused is not listed. A kernel that uses it says why.
  const auto succeeds = [](auto step) {
    try {
      return step();
    } catch (const CompileError&) {
      return false;
    }
  };
  std::vector<clang::DeclaratorDecl*> roots;
  for (clang::VarDecl* each : found) {
    if (succeeds([&] { return !prepare_kernel_code(*each, omissions); })) roots.push_back(each);
  }
  if (roots.empty()) return {};
  llvm::LLVMContext context;
  const auto generator = clang.generate(roots, context);
  std::vector<Variable> variables;
  for (clang::DeclaratorDecl* root : roots) {
    auto* declared = llvm::cast<clang::VarDecl>(root);
    const llvm::GlobalVariable& global =
        *generator->GetModule()->getNamedGlobal(generator->GetMangledName(declared));
    succeeds([&] {
      Variable variable = variable_for(*declared);
      variable.initial_bytes =
          ir::initial_bytes_of(global, location_text(clang.sources(), declared->getLocation()));
      variables.push_back(std::move(variable));
      return true;
    });
  }
  return variables;
}

}  // namespace crosswarp::cuda
