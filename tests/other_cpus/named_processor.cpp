// Stands in for compiler/cpu/host_processor.cpp.
#include <llvm/Support/TargetSelect.h>

#include <cstdlib>

#include "compiler/cpu/processor.hpp"

namespace crosswarp::cpu {

Processor chosen_processor() {
  const char* variable = std::getenv("CROSSWARP_TEST_CPU");
  const std::string name = variable ? variable : "x86-64";
  if (name == "aarch64" || name.starts_with("neoverse") || name.starts_with("apple")) {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    if (name.starts_with("apple")) return {"arm64-apple-darwin24.0.0", name, ""};
    return {"aarch64-unknown-linux-gnu", name == "aarch64" ? "generic" : name, ""};
  }
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  const std::string triple = "x86_64-unknown-linux-gnu";
  // All of our own choices for AVX-512, in instructions that a CPU with AVX2 can run.
  if (name == "as-for-avx512") {
    return {triple, "x86-64-v3", "",
            VectorUnit{.bytes = 64, .has_mask_registers = true, .has_masked_moves = true}};
  }
  return {triple, name, ""};
}

}  // namespace crosswarp::cpu
