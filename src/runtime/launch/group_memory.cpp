#include "runtime/launch/group_memory.hpp"

#include "crosswarp/check.hpp"
#include "runtime/fail.hpp"
#include "runtime/launch/match_arguments.hpp"

namespace crosswarp {

void refuse_shared_bytes(const Signature& signature, std::uint64_t most, std::uint64_t given) {
  const bool is_cuda = language_of(signature) == Language::cuda;
  fail("kernel '{}': its {} may take {} bytes in all, but got {}", signature.name,
       is_cuda ? "dynamic shared memory" : "group-memory parameters", most, given);
}

void blame_missing_shared_bytes(const Signature& signature, const KernelFault& fault,
                                std::string_view option) {
  const std::span<const Parameter> parameters = signature.callers_parameters();
  if (language_of(signature) != Language::cuda || parameters.empty() ||
      parameters.back().kind != ParameterKind::group_memory) {
    return;
  }
  const std::string message = fmt::format(
      "{}\n  hint: the kernel has `extern __shared__` memory, but {} is 0", fault.what(), option);
  if (const auto* checked = dynamic_cast<const CheckFault*>(&fault))
    throw CheckFault(message, checked->findings());
  throw KernelFault(message);
}

}  // namespace crosswarp
