#pragma once

#include <memory>
#include <string_view>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace crosswarp::ir {

/// Runs LLVM's own passes, written as for `opt -passes=`. No analysis is kept between calls.
class Passes {
 public:
  explicit Passes(llvm::TargetMachine* target = nullptr);
  ~Passes();

  void run(llvm::Function& function, std::string_view pipeline);
  void run(llvm::Module& module, std::string_view pipeline);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosswarp::ir
