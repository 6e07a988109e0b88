#pragma once

#include <cstdint>
#include <string>

#include "core/ptx_launch.hpp"
#include "core/residency.hpp"
#include "runtime/cuda/card.hpp"

namespace crosswarp::cuda {

/// PTX, and the variant that it was made for.
struct Code {
  ptx::Variant variant;
  ptx::Image image;
};

/// One variant of a kernel, loaded on a card.
class Function {
 public:
  /// Throws CompileError if the driver refuses the code.
  Function(Card& card, const Signature& signature, Code code);
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;
  ~Function() { unload(); }

  const Signature& signature() const { return signature_; }
  const ptx::Image& image() const { return code_.image; }
  std::uint32_t registers() const { return registers_; }

  /// How many groups fill the card; at least 1.
  std::uint32_t groups_at_once(std::uint32_t group_size, std::uint64_t shared_bytes) const;
  Residency residency() const;

  /// `parameters` is copied before this returns. Needs a `Card::Scope`.
  void launch(const ptx::Dimensions& grid, const ptx::Dimensions& group_size,
              std::uint64_t shared_bytes, void* parameters) const;

 private:
  std::uint32_t groups_per_unit(std::uint32_t group_size, std::uint64_t shared_bytes) const;
  void load();
  void find_entry();
  void unload() noexcept;

  Card& card_;
  const Signature& signature_;
  Code code_;
  ModuleHandle module_ = nullptr;
  FunctionHandle handle_ = nullptr;
  std::uint32_t registers_ = 0;
  std::uint32_t max_threads_ = 0;
  std::uint32_t static_shared_bytes_ = 0;
  std::uint32_t max_dynamic_shared_bytes_ = 0;
};

}  // namespace crosswarp::cuda
