// Launches a random kernel, and compares what it leaves with the reference.
#include <fmt/core.h>

#include <algorithm>

#include "cpu/random/random_kernel.hpp"
#include "crosswarp/crosswarp.hpp"

namespace crosswarp::test {
namespace {

/// A buffer between margins, which a stray read would bring into the results.
class Fenced {
 public:
  template <class T>
  Fenced(const char* name, const std::vector<T>& before, const std::vector<T>& after, Dtype dtype)
      : name_(name), got_(with_margins(before)), expected_(with_margins(after)), dtype_(dtype) {}

  Array view() {
    const auto count = static_cast<std::int64_t>((got_.size() - 2 * margin) / size_of(dtype_));
    return Array::view(&got_[margin], {count}, dtype_);
  }

  std::optional<std::string> difference() const {
    const auto [wrong, right] = std::ranges::mismatch(got_, expected_);
    if (wrong == got_.end()) return std::nullopt;
    return fmt::format("byte {} of {} is {}, not {}", wrong - got_.begin() - margin, name_,
                       std::to_integer<int>(*wrong), std::to_integer<int>(*right));
  }

 private:
  static constexpr std::ptrdiff_t margin = 2048;

  template <class T>
  static Bytes with_margins(const std::vector<T>& elements) {
    Bytes bytes(elements.size() * sizeof(T) + 2 * margin, std::byte{0x45});
    std::ranges::copy(std::as_bytes(std::span(elements)), bytes.begin() + margin);
    return bytes;
  }

  const char* name_;
  Bytes got_;
  Bytes expected_;
  Dtype dtype_;
};

Dtype dtype_of_bins(Accumulation accumulation) {
  if (accumulation == Accumulation::real_add) return Dtype::float32;
  return accumulation == Accumulation::signed_max ? Dtype::int32 : Dtype::uint32;
}

}  // namespace

std::optional<std::string> RandomKernel::run(Mode mode) const {
  const Memory after = run_reference(body_, plan_, total_, group_, before_);
  std::vector<Fenced> buffers{
      {"input", before_.input, after.input, Dtype::uint32},
      {"other", before_.other, after.other, Dtype::uint32},
      {"results", before_.results, after.results, Dtype::uint32},
      {"owned0", before_.owned[0], after.owned[0], plan_.owned[0].element->component},
      {"owned1", before_.owned[1], after.owned[1], plan_.owned[1].element->component},
      {"streamed", before_.streamed, after.streamed, plan_.streamed->component},
      {"bins", before_.bins, after.bins, dtype_of_bins(plan_.accumulation)},
      {"tickets", before_.tickets, after.tickets, Dtype::uint32}};
  std::vector<Argument> arguments;
  arguments.reserve(buffers.size() + 4);
  for (Fenced& buffer : buffers) arguments.emplace_back(buffer.view());
  // Its pages are never touched.
  arguments.emplace_back(Array::empty({mode == Mode::large_offsets ? 1LL << 31 : 1}, Dtype::uint8));
  arguments.emplace_back(plan_.parameter);
  arguments.emplace_back(before_.input.size());
  arguments.emplace_back(before_.other.size());

  const bool should_fault = after.wrote_out_of_range && relies_on_guards(mode);
  try {
    const Language language = plan_.is_cuda ? Language::cuda : Language::metal;
    compile(source(mode), {.language = language})["random_kernel"](
        arguments, {.total_threads = total_,
                    .group_size = mode == Mode::one_lane ? 1 : group_,
                    .check = mode == Mode::checked,
                    .guards = mode != Mode::unguarded,
                    .warn = [](const Finding& finding) { throw Error(finding.message); }});
    if (should_fault) return "a write was out of range, and there was no KernelFault";
  } catch (const KernelFault& fault) {
    if (!should_fault) return fault.what();
  } catch (const Error& error) {
    return error.what();
  }
  for (const Fenced& buffer : buffers) {
    if (auto difference = buffer.difference()) return difference;
  }
  return std::nullopt;
}

}  // namespace crosswarp::test
