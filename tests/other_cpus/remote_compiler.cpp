// The compiler library of an emulated process. Each request goes to compile_once.cpp, which runs
// natively, so LLVM need be neither built for that CPU nor emulated.
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "crosswarp/error.hpp"
#include "other_cpus/requests.hpp"

namespace crosswarp::test {
namespace {

template <class Result>
Result ask(std::string_view action, const std::string& request) {
  static std::atomic<int> count;
  const std::string file =
      std::filesystem::temp_directory_path() /
      ("crosswarp-" + std::to_string(getpid()) + "-" + std::to_string(++count));
  write_all(file, request);
  const std::string command =
      "\"$CROSSWARP_TEST_COMPILER\" " + std::string(action) + " '" + file + "'";
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  const std::string reply = read_all(file);
  std::filesystem::remove(file);
  if (status != 0) throw CompileError(reply);
  return ArchiveReader::read<Result>(reply).value();
}

[[noreturn]] void refuse() { throw CompileError("an emulated process only runs kernels"); }

class RemoteCompiler final : public Compiler {
 public:
  FrontEndResult lower(const Source& source, const std::string& wanted) const override {
    bundle::RecordWriter records;
    bundle::add_source(records, source);
    return ask<FrontEndResult>("lower",
                               archive(records.bytes(), source.headers.has_value(), wanted));
  }
  Translation translate(const Source&, const TranslationRequest&) const override { refuse(); }
  cpu::Image cpu_image(const LoweredKernel& kernel, const cpu::Variant& variant) const override {
    return ask<cpu::Image>("image", archive(kernel, variant));
  }
  std::string cpu_listing(const LoweredKernel&, const cpu::Variant&, CodeFormat) const override {
    refuse();
  }
  std::vector<SlowSpot> cpu_slow_spots(const LoweredKernel&, const cpu::Variant&) const override {
    refuse();
  }
  ptx::Image ptx_image(const LoweredKernel&, const ptx::Variant&) const override { refuse(); }
  std::string ptx_listing(const LoweredKernel&, const ptx::Variant&, CodeFormat) const override {
    refuse();
  }
  apple::Program apple_program(const Source&, const std::string&) const override { refuse(); }
};

}  // namespace
}  // namespace crosswarp::test

const crosswarp::Compiler* crosswarp_compiler() {
  static constexpr crosswarp::test::RemoteCompiler compiler;
  return &compiler;
}
