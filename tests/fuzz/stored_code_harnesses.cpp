// Bundles and cache entries. Their checksums would stop any mutation, so the harnesses also give
// the parsers that lie behind them their input directly. Nothing that is read here is run.
#include "crosswarp/crosswarp.hpp"
#include "fuzz/harness.hpp"
#include "runtime/bundle/bundle.hpp"
#include "runtime/bundle/container.hpp"
#include "runtime/bundle/source_records.hpp"
#include "runtime/cache/archive.hpp"

namespace crosswarp::fuzz {
namespace {

const std::string& sound_bundle() {
  static const std::string bytes =
      compile(
          "__device__ int calls[2];\n"
          "__global__ void child(int* x) { printf(\"%d %s\", x[N], \"text\"); }\n"
          "__global__ void parent(int* x) { atomicAdd(calls, 1); child<<<1, 1>>>(x); }\n",
          {.language = Language::cuda, .defines = {{"N", "1"}}})
          .bundle({.targets = {"cpu", "sm_80"}, .kernels = {"parent"}});
  return bytes;
}

bundle::Contents read_bundle(std::string_view file) {
  return bundle::read(
      {.text = std::string(file), .name = "seed.cwb", .directory = "/", .options = {}});
}

// As docs/bundles.md gives it: a mark, the format and the size; the records; a checksum, a mark.
constexpr std::size_t head_bytes = 24;
constexpr std::size_t tail_bytes = 24;

std::string records_of(std::string_view file) {
  return std::string(file.substr(head_bytes, file.size() - head_bytes - tail_bytes));
}

std::string sealed(std::string_view records) {
  const std::string mark =
      "\x89"
      "CWB\r\n\x1a\n";
  const std::string file = mark + bundle::bytes_of_number(1) +
                           bundle::bytes_of_number(head_bytes + records.size() + tail_bytes) +
                           std::string(records);
  const Digest checksum = digest_of(file);
  return file + bundle::bytes_of_number(checksum[0]) + bundle::bytes_of_number(checksum[1]) + mark;
}

Inputs bundle_seeds() {
  bundle::RecordWriter from_another_build;
  from_another_build.add("release", "0.0.1").add("build", "other").add("kernel", "k");
  const CompileOptions options{
      .include_dirs = {"include"},
      .constants = {{"a", true}, {"b", -1}, {"c", 2U}, {"d", std::complex(1.0, 2.0)}}};
  bundle::add_source(from_another_build, {.text = "kernel void k() {}",
                                          .name = "k.metal",
                                          .directory = "/",
                                          .options = options,
                                          .headers = Headers{{"/h.h", "// text"}}});
  return {'\0' + sealed(from_another_build.bytes()), '\1' + from_another_build.bytes(),
          '\1' + records_of(sound_bundle())};
}

void parse_bundle(std::string_view input) {
  const bool is_whole_file = take_choice(input, 2) == 0;
  const bundle::Contents contents = is_whole_file ? read_bundle(input) : read_bundle(sealed(input));
  require(!is_whole_file || input == sealed(records_of(input)), "a damaged bundle is refused");
  bundle::RecordWriter records;
  bundle::add_source(records, contents.source);
  require(archive(bundle::source_in(bundle::Records(records.bytes()))) == archive(contents.source),
          "a bundle's source can be bundled again");
}

template <class Value>
void parse_archive(std::string_view bytes) {
  const std::optional<Value> value = ArchiveReader::read<Value>(bytes);
  if (!value) throw Error("a miss");
  require(archive(*value) == bytes, "only one archive stands for a value");
}

constexpr auto archive_parsers =
    std::to_array({parse_archive<FrontEndResult>, parse_archive<LoweredKernel>,
                   parse_archive<cpu::Image>, parse_archive<ptx::Image>});

// Long strings are cut, so that most mutations fall on the structure.
Inputs cache_seeds() {
  constexpr std::size_t kept = 16;
  bundle::Contents contents = read_bundle(sound_bundle());
  LoweredKernel& kernel = contents.listing.value().kernels.at(0);
  kernel.bitcode.resize(kept);
  for (LoweredKernel& child : kernel.descendants) child.bitcode.resize(kept);
  ReadyCode& code = contents.code.families.at("parent").at(0);
  cpu::Image& cpu = code.cpu.entries.at(0).second;
  cpu.bytes.resize(kept);
  cpu.check_sites.emplace_back();
  ptx::Image& ptx = code.ptx.entries.at(0).second;
  ptx.text.resize(kept);
  return {'\0' + archive(*contents.listing), '\1' + archive(kernel), '\2' + archive(cpu),
          '\3' + archive(ptx)};
}

void parse_cache_entry(std::string_view input) {
  const auto parse = archive_parsers[take_choice(input, archive_parsers.size())];
  parse(input);
}

}  // namespace

const Harness bundle_harness{"bundle", bundle_seeds, parse_bundle};
const Harness cache_entry_harness{"cache_entry", cache_seeds, parse_cache_entry};

}  // namespace crosswarp::fuzz
