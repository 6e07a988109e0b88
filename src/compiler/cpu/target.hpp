#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace crosswarp::cpu {

/// What the widener needs to know of the CPU. The code that it makes is right on any.
struct VectorUnit {
  unsigned bytes = 16;
  bool has_mask_registers = false;
  bool has_masked_moves = false;  ///< Of 32-bit and 64-bit elements.
};

struct MachineCode {
  std::string bytes;
  std::uint64_t stack_bytes = 0;
};

/// The CPU that this process runs on.
class Target {
 public:
  Target();
  ~Target();

  llvm::TargetMachine& machine() const { return *machine_; }

  /// Makes `function` one for this CPU, and says how that does vectors.
  VectorUnit adopt(llvm::Function& function) const;

  MachineCode emit_object(llvm::Module& module) const;
  std::string emit_assembly(llvm::Module& module) const;

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace crosswarp::cpu
