#include "runtime/cuda/function.hpp"

#include <array>

#include "runtime/fail.hpp"

namespace crosswarp::cuda {
namespace {

// Code for groups of 1,024 threads is held to 64 registers. A kernel that uses them all may be
// spilling, and is better off in groups that leave it as many as it wants.
constexpr std::uint32_t capped_registers = 64;
constexpr std::uint32_t roomy_group_size = 256;

}  // namespace

Function::Function(Card& card, const Signature& signature, Code code)
    : card_(card), signature_(signature), code_(std::move(code)) {
  if (code_.image.parameter_bytes > ptx::max_parameter_bytes) {
    fail<CompileError>(
        "{}: error: the parameters and variables of kernel '{}' take {} bytes, but a launch on {} "
        "has room for {}\n  hint: gather some of them in a struct or an array",
        signature_.location, signature_.name, code_.image.parameter_bytes, card_.facts().name,
        ptx::max_parameter_bytes);
  }
  const Card::Scope scope(card_);
  load();
  try {
    find_entry();
  } catch (...) {
    unload();
    throw;
  }
  code_.image.text = std::string();
}

void Function::load() {
  std::array<char, 8192> log{};
  std::array<int, 2> options = {jit_error_log, jit_error_log_bytes};
  std::array<void*, 2> values = {log.data(), as_pointer(log.size() - 1)};
  const Result result = driver().load_module(&module_, code_.image.text.c_str(), options.size(),
                                             options.data(), values.data());
  if (result == success) return;
  if (result == error_out_of_memory || is_fault(result)) card_.check(result, "load a kernel");
  fail<CompileError>("{}: error: the driver of {} could not compile kernel '{}': {}\n{}{}",
                     signature_.location, card_.facts().name, signature_.name, describe(result),
                     log.data(),
                     result == error_ptx_version ? "\n  hint: update NVIDIA's driver" : "");
}

void Function::find_entry() {
  constexpr std::string_view action = "load a kernel";
  card_.check(driver().get_function(&handle_, module_, ptx::entry_name), action);
  const auto attribute = [&](int which) {
    int value = 0;
    card_.check(driver().get_function_attribute(&value, which, handle_), action);
    return static_cast<std::uint32_t>(value);
  };
  registers_ = attribute(function_registers);
  max_threads_ = attribute(function_max_threads);
  static_shared_bytes_ = attribute(function_static_shared);
  // Opting in to the most costs nothing: a launch takes only what it asks for.
  max_dynamic_shared_bytes_ = card_.facts().shared_bytes_per_group - static_shared_bytes_;
  card_.check(driver().set_function_attribute(handle_, function_max_dynamic_shared,
                                              static_cast<int>(max_dynamic_shared_bytes_)),
              action);
}

void Function::unload() noexcept {
  clean_up(card_, [&] {
    card_.wait();
    driver().unload_module(module_);
  });
}

std::uint32_t Function::groups_per_unit(std::uint32_t group_size,
                                        std::uint64_t shared_bytes) const {
  const Card::Scope scope(card_);
  int groups = 0;
  card_.check(
      driver().get_resident_blocks(&groups, handle_, static_cast<int>(group_size), shared_bytes),
      "work out a kernel's occupancy");
  return groups;
}

std::uint32_t Function::groups_at_once(std::uint32_t group_size, std::uint64_t shared_bytes) const {
  return card_.facts().units * std::max(groups_per_unit(group_size, shared_bytes), 1U);
}

Residency Function::residency() const {
  const CardFacts& facts = card_.facts();
  const std::uint32_t own_bytes = std::min(code_.image.shared_bytes, max_dynamic_shared_bytes_);
  Residency residency{
      .units = facts.units,
      .threads_per_unit = facts.threads_per_unit,
      .max_group_size = max_threads_,
      .largest_good_group =
          registers_ < capped_registers ? max_threads_ : std::min(max_threads_, roomy_group_size),
      .shared_bytes_per_unit = facts.shared_bytes_per_unit,
      .fixed_shared_bytes = static_shared_bytes_ + own_bytes + facts.reserved_shared_bytes,
      .free_shared_bytes = max_dynamic_shared_bytes_ - own_bytes,
      .shared_granule = facts.architecture >= 80 ? 128U : 256U};
  for (std::uint32_t warps = 0; warps * warp_size < max_threads_; ++warps) {
    residency.groups_by_warps[warps] =
        groups_per_unit(std::min((warps + 1) * warp_size, max_threads_), 0);
  }
  return residency;
}

void Function::launch(const ptx::Dimensions& grid, const ptx::Dimensions& group_size,
                      std::uint64_t shared_bytes, void* parameters) const {
  if (shared_bytes > max_dynamic_shared_bytes_) {
    fail("kernel '{}' needs {} bytes of group memory, but a group on {} has at most {}",
         signature_.name, shared_bytes + static_shared_bytes_, card_.facts().name,
         card_.facts().shared_bytes_per_group);
  }
  const ptx::Dimensions block = ptx::block_of(code_.variant, group_size);
  const Result result =
      driver().launch(handle_, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                      shared_bytes, card_.stream(), &parameters, nullptr);
  if (result != success) card_.check(result, fmt::format("launch kernel '{}'", signature_.name));
  card_.note_launch(signature_.name);
}

}  // namespace crosswarp::cuda
