#include "compiler/ir/finish.hpp"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/expand_copies.hpp"
#include "compiler/ir/inline_calls.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/ir/simplify.hpp"
#include "compiler/ir/traits.hpp"

namespace crosswarp::ir {
namespace {

constexpr std::uint64_t max_constant_bytes = 64 << 20;

// Leaves nothing that could keep a function alive, or stop it being inlined or optimised.
void internalize(llvm::Module& module, const llvm::Function& kernel) {
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (object.isDeclaration() || &object == &kernel || object.getName().starts_with("llvm.")) {
      continue;
    }
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setComdat(nullptr);
  }
  for (llvm::Function& function : module) {
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
  }
}

void check_globals(llvm::Module& module, const llvm::Function& kernel) {
  for (llvm::GlobalVariable& global : module.globals()) {
    if (is_group_memory(global) || global.use_empty()) continue;
    const std::string name = llvm::demangle(global.getName());
    if (global.isDeclaration()) {
      refuse(kernel, fmt::format("'{}' is declared but has no definition; give it a value", name));
    }
    if (const std::uint64_t bytes = module.getDataLayout().getTypeAllocSize(global.getValueType());
        bytes > max_constant_bytes) {
      refuse(
          kernel,
          fmt::format("the constant '{}' has {} bytes, but the limit is {}; pass a buffer instead",
                      name, bytes, max_constant_bytes));
    }
    for (const llvm::Instruction* access : uses_of(global).accesses) {
      if (llvm::isa<llvm::LoadInst>(access)) continue;
      refuse(*access, fmt::format("writing the program-scope or static variable '{}' is not "
                                  "supported; pass a device buffer instead",
                                  name));
    }
    global.setConstant(true);
  }
}

}  // namespace

LoweredKernel finish_kernel(llvm::Module& module, Signature signature, Surroundings) {
  llvm::Function& kernel = *module.getFunction(kernel_function_name);
  set_kernel_location(kernel, signature.location);
  internalize(module, kernel);
  annotate_intrinsics(module);

  Passes passes;
  inline_calls(kernel, passes);
  passes.run(module, "globaldce");
  step_done(kernel, "inlining");
  expand_copies(kernel);
  check_globals(module, kernel);
  simplify(kernel, passes);
  step_done(kernel, "simplifying");

  LoweredKernel lowered;
  lowered.traits = analyse_kernel(kernel, signature.parameters);
  lowered.signature = std::move(signature);
  llvm::raw_string_ostream stream(lowered.bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return lowered;
}

}  // namespace crosswarp::ir
