#include "compiler/ir/refusal.hpp"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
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

const llvm::DILocation* users_line(const llvm::Instruction& instruction) {
  const llvm::DILocation* at = instruction.getDebugLoc();
  while (at && at->getFilename().starts_with(library_root)) at = at->getInlinedAt();
  return at && at->getLine() != 0 ? at : nullptr;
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
  // Code that was moved or merged has lost its line, which what it is used with is likely to have.
  constexpr std::size_t max_neighbours = 16;
  llvm::SmallSetVector<const llvm::Instruction*, 4> near;
  near.insert(&where);
  for (std::size_t next = 0; next < std::min(near.size(), max_neighbours); ++next) {
    if (const llvm::DILocation* at = users_line(*near[next])) {
      return fmt::format("{}:{}:{}", at->getFilename().str(), at->getLine(), at->getColumn());
    }
    const auto add = [&](const llvm::Value* value) {
      if (const auto* other = llvm::dyn_cast<llvm::Instruction>(value)) near.insert(other);
    };
    llvm::for_each(near[next]->users(), add);
    llvm::for_each(near[next]->operands(), add);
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
