#include "compiler/ptx/backend.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/finish.hpp"
#include "compiler/ir/passes.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/ptx/accumulators.hpp"
#include "compiler/ptx/entry.hpp"
#include "compiler/ptx/guards.hpp"
#include "compiler/ptx/instructions.hpp"
#include "compiler/ptx/lockstep.hpp"
#include "compiler/ptx/loops.hpp"
#include "compiler/ptx/memory.hpp"
#include "compiler/ptx/positions.hpp"
#include "compiler/ptx/target.hpp"
#include "compiler/ptx/warp_operations.hpp"

namespace crosswarp::ptx {
namespace {

constexpr const char* structured =
    "lower-switch,unreachableblockelim,fix-irreducible,loop-simplify";

// Apple's lanes do run in step, and Metal's kernels are the ones with exact thread counts.
Lockstep lockstep_of(const Signature& signature) {
  return signature.whole_groups ? Lockstep::volatile_memory : Lockstep::group_memory_too;
}

// Leaves the module ready for LLVM's code generator.
Image translate(llvm::Module& module, const Target& target, const LoweredKernel& lowered,
                const Variant& variant) {
  llvm::Function& kernel = *module.getFunction(ir::kernel_function_name);
  refuse_library_calls(kernel);
  target.adopt(module);
  kernel.setAttributes(kernel.getAttributes().removeFnAttributes(module.getContext()));
  ir::Passes passes(&target.machine());
  passes.run(kernel, structured);
  mark_unchanging_loads(kernel, lowered.signature, variant);
  keep_lanes_in_step(kernel, lockstep_of(lowered.signature));
  Image image;
  if (variant.guarded) image.guard_sites = insert_guards(kernel, passes);
  llvm::StripDebugInfo(module);
  if (!variant.guarded) combine_adds_within_warps(kernel);

  llvm::Function& entry = build_entry(kernel, lowered, variant, image);
  scope_atomics(entry);
  ir::step_done(entry, "building the entry");

  // Until each warp operation has its members, no pass may change which lanes reach it.
  passes.run(entry, "infer-address-spaces,early-cse,instcombine<no-verify-fixpoint>");
  passes.run(entry, structured);
  passes.run(entry, "lcssa");
  unroll_for_private_arrays(entry);
  lower_cooperation(entry, variant);
  bind_remaining_positions(entry, variant);
  ir::step_done(entry, "lowering warp operations");

  passes.run(module, "default<O3>");
  select_instructions(entry);
  passes.run(entry, "early-cse,adce");
  ir::step_done(entry, "optimising");
  return image;
}

Image compile(const LoweredKernel& kernel, const Variant& variant, CodeFormat format) {
  llvm::LLVMContext context;
  const Target target(variant.architecture);
  auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(kernel.bitcode, "kernel"), context);
  if (!module) ir::internal_error(llvm::toString(module.takeError()));
  Image image = translate(**module, target, kernel, variant);
  if (format == CodeFormat::llvm) {
    llvm::raw_string_ostream(image.text) << **module;
  } else {
    image.text = target.emit(**module);
  }
  return image;
}

}  // namespace

Image compile_image(const LoweredKernel& kernel, const Variant& variant) {
  return compile(kernel, variant, CodeFormat::assembly);
}

std::string compile_listing(const LoweredKernel& kernel, const Variant& variant,
                            CodeFormat format) {
  return compile(kernel, variant, format).text;
}

}  // namespace crosswarp::ptx
