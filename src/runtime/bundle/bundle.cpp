#include "runtime/bundle/bundle.hpp"

#include <algorithm>

#include "core/build_id.hpp"
#include "crosswarp/crosswarp.hpp"
#include "runtime/bundle/precompile.hpp"
#include "runtime/bundle/source_records.hpp"
#include "runtime/cache/archive.hpp"
#include "runtime/fail.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp::bundle {
namespace {

// The `code` record is in the cache's format, which only the build that wrote it reads.
using StoredCode = std::pair<decltype(ReadyCode::cpu.entries), decltype(ReadyCode::ptx.entries)>;
using CodeRecord = std::pair<FrontEndResult, std::vector<std::vector<StoredCode>>>;

std::vector<std::string_view> missing_features(const Records& records) {
  const std::vector<std::string_view> present = platform::processor_features();
  std::vector<std::string_view> missing = records.all("cpu_feature");
  std::erase_if(missing, [&](std::string_view name) { return std::ranges::count(present, name); });
  return missing;
}

void check_no_options(const Source& file) {
  const CompileOptions& options = file.options;
  if (file.directory.empty()) fail("the source is a bundle, which only load() takes");
  if (options.defines.empty() && options.include_dirs.empty() && options.constants.empty() &&
      options.math_mode == MathMode::safe && !options.strict) {
    return;
  }
  fail(
      "'{}' is a bundle, which is compiled already: give defines, include folders, constants, "
      "the maths mode and `strict` when you make it",
      file.name);
}

void read_code(const Records& records, const std::string& name, Contents& contents) {
  std::optional<CodeRecord> code = ArchiveReader::read<CodeRecord>(records.one("code"));
  if (!code || code->first.kernels.size() != code->second.size()) {
    fail<Unreadable>("is damaged: its code cannot be read");
  }
  const std::vector<std::string_view> missing = missing_features(records);
  const std::string targets = fmt::format("the bundle '{}' has code only for {}", name,
                                          fmt::join(records.all("target"), ", "));
  const std::string cpu_gap =
      missing.empty() ? targets
                      : fmt::format("the CPU code of the bundle '{}' needs a processor with {}",
                                    name, fmt::join(missing, ", "));
  for (std::size_t i = 0; i < code->second.size(); ++i) {
    ReadyFamily& family = contents.code.families[code->first.kernels[i].signature.name];
    for (auto& [cpu, ptx] : code->second[i]) {
      if (!missing.empty()) cpu.clear();
      family.push_back({{std::move(cpu), cpu_gap}, {std::move(ptx), targets}});
    }
  }
  contents.listing = std::move(code->first);
}

}  // namespace

Contents read(const Source& file) {
  check_no_options(file);
  try {
    const Records records = unsealed(file.text);
    const std::vector<std::string_view> names = records.all("kernel");
    Contents contents{source_in(records), {names.begin(), names.end()}, {}, {file.name}};
    if (records.one("build") == crosswarp_build_id()) {
      read_code(records, file.name, contents);
    } else {
      contents.code.gap = fmt::format(
          "the bundle '{}' was made by another build of Crosswarp ({}), so it must be compiled "
          "again from the source that it holds",
          file.name, records.one("release"));
    }
    return contents;
  } catch (const Unreadable& problem) {
    fail("the bundle '{}' {}", file.name, problem.what());
  }
}

std::string write(const Source& source, const FrontEndResult& listing,
                  const BundleOptions& options) {
  const Targets targets = targets_named(options.targets);
  RecordWriter records;
  records.add("release", version()).add("build", crosswarp_build_id());
  for (const std::string& name : listing.kernel_names) records.add("kernel", name);
  for (const std::string& target : targets.names()) records.add("target", target);
  if (targets.cpu) {
    for (const std::string_view name : platform::processor_features()) {
      records.add("cpu_feature", name);
    }
  }
  add_source(records, source);

  CodeRecord code{listing, {}};
  for (const LoweredKernel& kernel : listing.kernels) {
    std::vector<StoredCode>& family = code.second.emplace_back();
    for (ReadyCode& member : precompile(kernel, targets, options.group_sizes)) {
      family.emplace_back(std::move(member.cpu.entries), std::move(member.ptx.entries));
    }
  }
  return sealed(records.add("code", archive(code)));
}

}  // namespace crosswarp::bundle
