#include "compiler/ir/refusal.hpp"

#include <fmt/core.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <cstdlib>

#include "crosswarp/error.hpp"

namespace crosswarp::ir {
namespace {

constexpr const char* location_key = "cw.location";

std::string kernel_location(const llvm::Module& module) {
  const llvm::MDNode* node = module.getNamedMetadata(location_key)->getOperand(0);
  return llvm::cast<llvm::MDString>(node->getOperand(0))->getString().str();
}

[[noreturn]] void fail_at(const std::string& location, const std::string& message) {
  throw CompileError(fmt::format("{}: error: {}", location, message));
}

}  // namespace

void set_kernel_location(llvm::Function& kernel, const std::string& location) {
  llvm::LLVMContext& context = kernel.getContext();
  llvm::NamedMDNode* node = kernel.getParent()->getOrInsertNamedMetadata(location_key);
  node->clearOperands();
  node->addOperand(llvm::MDNode::get(context, llvm::MDString::get(context, location)));
}

std::string location_of(const llvm::Instruction& where) {
  for (const llvm::DILocation* at = where.getDebugLoc(); at; at = at->getInlinedAt()) {
    if (at->getLine() == 0 || at->getFilename().starts_with(library_root)) continue;
    return fmt::format("{}:{}:{}", at->getFilename().str(), at->getLine(), at->getColumn());
  }
  return kernel_location(*where.getModule());
}

void refuse(const llvm::Instruction& where, const std::string& message) {
  fail_at(location_of(where), message);
}

void refuse(const llvm::Function& kernel, const std::string& message) {
  fail_at(kernel_location(*kernel.getParent()), message);
}

void internal_error(const std::string& what) {
  throw CompileError(fmt::format(
      "internal compiler error: {}\n  this is a bug in Crosswarp; please report it with the kernel",
      what));
}

void step_done(const llvm::Function& function, const char* step) {
  if (std::getenv("CROSSWARP_DUMP_IR")) llvm::errs() << "; After " << step << '\n' << function;
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyFunction(function, &stream)) {
    internal_error(fmt::format("{} left invalid code: {:.1000}", step, problems));
  }
}

}  // namespace crosswarp::ir
