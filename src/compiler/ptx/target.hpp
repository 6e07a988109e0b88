#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace crosswarp::ptx {

/// LLVM's code generator for one architecture, at the first version of PTX that has it.
class Target {
 public:
  explicit Target(std::uint32_t architecture);

  llvm::TargetMachine& machine() const { return *machine_; }

  /// Gives the module this target's triple and data layout.
  void adopt(llvm::Module& module) const;

  std::string emit(llvm::Module& module) const;

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace crosswarp::ptx
