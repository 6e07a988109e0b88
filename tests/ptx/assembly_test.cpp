// NVIDIA's assembler judges the PTX of every kernel that the other tests have left in their cache.
// So it runs after them all, and is not one of CTest's tests.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <thread>

#include "core/ptx_launch.hpp"
#include "crosswarp/cache.hpp"
#include "nvidia/simulator/simulator.hpp"
#include "runtime/cache/archive.hpp"
#include "support/files.hpp"

namespace crosswarp::test {
namespace {

constexpr std::size_t batch = 32;

bool succeeds(const std::string& command) {
  return std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor)
}

std::vector<LoweredKernel> cached_kernels() {
  std::map<std::string, LoweredKernel> by_code;
  const auto add = [&](const LoweredKernel& root) {
    if (!root.error.empty()) return;
    by_code.emplace(root.bitcode, root);
    for (const LoweredKernel& child : root.descendants) by_code.emplace(child.bitcode, child);
  };
  // What an earlier build left there has not been used since the compiler was linked.
  const auto built = std::filesystem::last_write_time(COMPILER_PATH);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cache_info().directory)) {
    if (!entry.is_regular_file() || entry.last_write_time() < built) continue;
    const std::string bytes = read_file(entry);
    const auto payload = std::string_view(bytes).substr(std::min(bytes.size(), sizeof(Digest)));
    if (const auto kernel = ArchiveReader::read<LoweredKernel>(payload)) add(*kernel);
    if (const auto listing = ArchiveReader::read<FrontEndResult>(payload)) {
      std::ranges::for_each(listing->kernels, add);
    }
  }
  std::vector<LoweredKernel> kernels;
  kernels.reserve(by_code.size());
  for (auto& [code, kernel] : by_code) kernels.push_back(std::move(kernel));
  return kernels;
}

// Kernels take turns at the kinds of launch, since all kinds for all kernels would take too long.
ptx::Variant variant_in_turn(const LoweredKernel& kernel, std::size_t turn, std::uint32_t card) {
  const std::uint32_t size = kernel.signature.max_group_size == 0 ? 64 : 1;
  ptx::Variant variant{.architecture = card};
  if (turn % 4 != 0) {
    variant = ptx::variant_for(card, {{2, 2, 1}, {size, 1, 1}, {2 * size - (turn % 2 != 0), 2, 1}});
    variant.constant_inputs = variant.inline_values = variant.private_accumulators = true;
  }
  variant.merged = turn % 8 == 2;
  variant.guarded = turn % 7 == 3;
  variant.private_accumulators &= !variant.guarded;
  return variant;
}

// Empty for a kernel that is refused: by name, or for its parameters' size.
std::string ptx_of(const LoweredKernel& kernel, const ptx::Variant& variant) {
  try {
    const ptx::Image image = crosswarp_compiler()->ptx_image(kernel, variant);
    if (image.parameter_bytes > ptx::max_parameter_bytes) return "";
    const simulator::Module is_known_to_the_interpreter(image.text);
    return image.text;
  } catch (const std::exception& error) {
    EXPECT_THAT(error.what(), testing::AnyOf(testing::HasSubstr("is not supported on NVIDIA cards"),
                                             testing::HasSubstr("too many parameters for guards")))
        << kernel.signature.name << " at " << kernel.signature.location;
    return "";
  }
}

// Starting ptxas costs more than a kernel does, so it gets many, each with its own entry's name.
void assemble(const std::vector<LoweredKernel>& kernels, std::size_t first, std::uint32_t card) {
  const TemporaryFolder folder;
  std::string command = fmt::format("cd '{}' && ptxas -O0 -arch=sm_{} -o all.cubin >log 2>&1",
                                    folder.path().string(), card);
  std::string legend;
  for (std::size_t turn = first; turn < std::min(first + batch, kernels.size()); ++turn) {
    const LoweredKernel& kernel = kernels[turn];
    const std::uint32_t written_for = card == 80 && turn % 3 == 0 ? 75 : card;
    std::string text = ptx_of(kernel, variant_in_turn(kernel, turn + card / 10, written_for));
    if (text.empty()) continue;
    const std::string entry = fmt::format(".entry {}", ptx::entry_name);
    text.insert(text.find(entry) + entry.size(), std::to_string(turn));
    folder.write(fmt::format("{}.ptx", turn), text);
    command += fmt::format(" {}.ptx", turn);
    legend +=
        fmt::format("{}.ptx: {} at {}\n", turn, kernel.signature.name, kernel.signature.location);
  }
  EXPECT_TRUE(legend.empty() || succeeds(command)) << read_file(folder.path() / "log") << legend;
}

TEST(Assembler, AcceptsEveryKernelOfTheOtherTests) {
  if (!succeeds("ptxas --version >/dev/null 2>&1")) GTEST_SKIP() << "ptxas is not installed";
  const std::vector<LoweredKernel> kernels = cached_kernels();
  ASSERT_FALSE(kernels.empty()) << "run the other tests first, with the same CROSSWARP_CACHE_DIR";
  fmt::print("Assembling {} kernels\n", kernels.size());
  const auto assemble_all = [&](std::uint32_t card) {
    for (std::size_t first = 0; first < kernels.size(); first += batch)
      assemble(kernels, first, card);
  };
  const std::jthread other(assemble_all, 80);
  assemble_all(90);
}

}  // namespace
}  // namespace crosswarp::test
