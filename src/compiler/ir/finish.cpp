#include "compiler/ir/finish.hpp"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/ir/expand_copies.hpp"
#include "compiler/ir/family.hpp"
#include "compiler/ir/fold_positions.hpp"
#include "compiler/ir/hidden_parameters.hpp"
#include "compiler/ir/inline_calls.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/ir/simplify.hpp"
#include "compiler/ir/traits.hpp"

namespace crosswarp::ir {
namespace {

constexpr std::uint64_t max_constant_bytes = 64 << 20;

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

LoweredKernel finish_member(llvm::Module& module, const Family& family, std::size_t member) {
  Passes passes;
  llvm::Function& entry = keep_only(module, family, member, passes);
  inline_calls(entry, passes);
  passes.run(module, "globaldce");
  step_done(entry, "inlining");

  LoweredKernel lowered;
  lowered.signature = family.kernels[member].signature;
  llvm::Function& kernel = add_hidden_parameters(entry, family, lowered.signature);
  lowered.sites = lower_services(kernel, family.kernels, member);
  if (family.needs_residency || !lowered.sites.empty()) tidy(kernel, passes);
  fold_positions(kernel, lowered.signature.whole_groups);
  expand_copies(kernel);
  check_globals(module, kernel);
  simplify(kernel, passes);
  forbid_speculative_reads(kernel, false);
  step_done(kernel, "simplifying");

  lowered.traits = analyse_kernel(kernel, lowered.signature.parameters);
  llvm::raw_string_ostream stream(lowered.bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return lowered;
}

// The host allows writes by the root's signature, so that must cover its descendants' too.
void mark_descendants_writes(LoweredKernel& root) {
  const std::size_t first = root.signature.callers_parameters().size();
  for (const LoweredKernel& descendant : root.descendants) {
    const Signature& signature = descendant.signature;
    for (std::size_t i = 0; i < signature.variables.size(); ++i) {
      root.signature.parameters[first + i].written |=
          signature.parameters[signature.callers_parameters().size() + i].written;
    }
  }
}

}  // namespace

LoweredKernel finish_kernel(llvm::Module& module, Signature signature, Surroundings surroundings) {
  annotate_intrinsics(module);
  const Family family = gather_family(module, std::move(signature), std::move(surroundings));
  std::vector<LoweredKernel> descendants;
  for (std::size_t member = 1; member < family.kernels.size(); ++member) {
    descendants.push_back(finish_member(*llvm::CloneModule(module), family, member));
  }
  LoweredKernel root = finish_member(module, family, 0);
  root.descendants = std::move(descendants);
  mark_descendants_writes(root);
  return root;
}

}  // namespace crosswarp::ir
