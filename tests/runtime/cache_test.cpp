#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdio>
#include <future>

#include "support/arrays.hpp"
#include "support/files.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

class Cache : public testing::Test {
 protected:
  Cache() { set_value(1); }

  void set_value(int value) const {
    folder_.write("value.h", fmt::format("#define VALUE {}\n", value));
  }

  /// The probe's output. `prefix` goes before it on the shell's command line.
  std::string probe(std::string_view prefix = "", std::string_view arguments = "fill") const {
    const std::string command =
        fmt::format("{} '{}' '{}' {}", prefix, PROBE_PATH, file_.string(), arguments);
    std::FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
    std::string output(4096, '\0');
    output.resize(std::fread(output.data(), 1, output.size(), pipe));
    return pclose(pipe) == 0 ? output : "failed: " + output;
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> paths;
    for (const auto& entry : fs::recursive_directory_iterator(cache_)) {
      if (!entry.is_directory()) paths.push_back(entry.path());
    }
    return paths;
  }

  static int run(const Kernel& kernel) {
    const Array y = iota<int>({1});
    kernel({y}, {.total_threads = 1});
    return y.elements<int>()[0];
  }

  const TemporaryFolder folder_;
  const fs::path cache_ = folder_.path() / "cache";
  const ScopedVariable variable_{"CROSSWARP_CACHE_DIR", cache_};
  const fs::path file_ = folder_.write("fill.metal", R"(
    #include <metal_stdlib>
    #include "value.h"
    kernel void fill(device int* y, uint i [[thread_position_in_grid]]) { y[i] = VALUE; }
    template <int N> kernel void plus(device int* y, uint i [[thread_position_in_grid]]) {
      y[i] = VALUE + N;
    })");
};

TEST_F(Cache, ANewProcessNeedsNoCompiler) {
  EXPECT_THAT(probe(), StartsWith("1 compiled"));
  EXPECT_THAT(probe(), StartsWith("1 cached"));
  EXPECT_THAT(probe("", "'plus<4>'"), StartsWith("5 compiled"));
  EXPECT_THAT(probe("", "'plus<4>'"), StartsWith("5 cached"));
}

TEST_F(Cache, AMissingOrForeignCompilerIsAnError) {
#ifdef __APPLE__
  GTEST_SKIP() << "it preloads a changed library, whose signature macOS would refuse";
#endif
  std::string runtime = read_file(RUNTIME_PATH);
  const fs::path copy = folder_.write("lib/libcrosswarp.so", runtime);
  const std::string with_copy = fmt::format("LD_PRELOAD='{}'", copy.string());
  EXPECT_THAT(probe(with_copy), HasSubstr("the compiler could not be loaded"));
  ASSERT_THAT(probe(), StartsWith("1 compiled"));
  EXPECT_THAT(probe(with_copy), StartsWith("1 cached"));

  const auto id = reinterpret_cast<const char* (*)()>(
      dlsym(dlopen(COMPILER_PATH, RTLD_LAZY), "crosswarp_build_id"));
  runtime.at(runtime.find(id())) = 'x';
  write_file(copy, runtime);
  fs::create_symlink(COMPILER_PATH, copy.parent_path() / fs::path(COMPILER_PATH).filename());
  EXPECT_THAT(probe(with_copy), HasSubstr("from another build"));
}

TEST_F(Cache, AChangedHeaderIsNoticed) {
  EXPECT_EQ(run(load(file_)["fill"]), 1);
  EXPECT_THAT(probe("", "'plus<4>'"), StartsWith("5 "));
  set_value(2);
  EXPECT_THAT(probe("", "'plus<4>'"), StartsWith("6 compiled"));
  EXPECT_EQ(run(load(file_)["fill"]), 2);
}

TEST_F(Cache, AHeaderThatAppearsEarlierOnThePathIsNoticed) {
  fs::remove(folder_.path() / "value.h");
  const CompileOptions options{
      .include_dirs = {folder_.write("include/value.h", "#define VALUE 3").parent_path()}};
  EXPECT_EQ(run(load(file_, options)["fill"]), 3);
  set_value(4);
  EXPECT_EQ(run(load(file_, options)["fill"]), 4);
}

TEST_F(Cache, AModuleNeverMixesTwoVersionsOfAHeader) {
  const Module module = load(file_);
  set_value(2);
  EXPECT_THAT([&] { module["plus<10>"]; }, throws<CompileError>("value.h", "load it again"));
  set_value(1);
  EXPECT_EQ(run(load(file_)["plus<10>"]), 11);
  EXPECT_EQ(run(module["plus<10>"]), 11);
  set_value(2);
  EXPECT_EQ(run(load(file_)["plus<10>"]), 12);
  EXPECT_EQ(run(module["plus<10>"]), 11);
}

TEST_F(Cache, OptionsArePartOfTheKey) {
  const std::string source = R"(
    constant int offset [[function_constant(0)]];
    kernel void sum(device int* y) { y[0] = BASE + offset; })";
  for (const auto& [base, offset] : {std::pair(10, 1), std::pair(20, 1), std::pair(20, 2)}) {
    const CompileOptions options{.defines = {{"BASE", std::to_string(base)}},
                                 .constants = {{"offset", offset}}};
    EXPECT_EQ(run(metal_function(source, options)), base + offset);
  }
}

TEST_F(Cache, DamagedEntriesAreRebuilt) {
  const std::vector<std::function<void(const fs::path&)>> damages = {
      [](const fs::path& path) { fs::resize_file(path, 0); },
      [](const fs::path& path) { fs::resize_file(path, fs::file_size(path) / 2); },
      [](const fs::path& path) {
        std::string bytes = read_file(path);
        bytes[bytes.size() / 2] ^= 1;
        write_file(path, bytes);
      },
      [](const fs::path& path) {
        fs::remove(path);
        mkfifo(path.c_str(), 0600);
      }};
  ASSERT_THAT(probe(), StartsWith("1 compiled"));
  for (const auto& damage : damages) {
    for (const fs::path& path : entries()) damage(path);
    EXPECT_THAT(probe(), StartsWith("1 compiled"));
    EXPECT_THAT(probe(), StartsWith("1 cached"));
  }
}

TEST_F(Cache, AnEntryUnderAnotherNameIsNotUsed) {
  ASSERT_THAT(probe(), StartsWith("1 compiled"));
  const std::vector<fs::path> first = entries();
  ASSERT_THAT(probe("", "'plus<4>'"), StartsWith("5 compiled"));
  for (const fs::path& replacement : first) {
    const std::string bytes = read_file(replacement);
    for (const fs::path& path : entries()) {
      if (std::ranges::count(first, path) == 0) write_file(path, bytes);
    }
    EXPECT_THAT(probe("", "'plus<4>'"), StartsWith("5 compiled"));
  }
}

TEST_F(Cache, CodeThatOthersCouldHaveWrittenIsNotRun) {
  ASSERT_THAT(probe("umask 0;"), StartsWith("1 compiled"));
  const fs::path inner = entries().at(0).parent_path();
  EXPECT_EQ(fs::status(inner).permissions(), fs::perms::owner_all);
  for (const fs::path& path : entries()) {
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
  }
  EXPECT_THAT(probe(), StartsWith("1 compiled"));
  EXPECT_THAT(probe(), StartsWith("1 cached"));
  fs::permissions(inner, fs::perms::group_write, fs::perm_options::add);
  EXPECT_THAT(probe(), StartsWith("1 compiled"));
}

TEST_F(Cache, AReadOnlyFolderIsStillRead) {
  ASSERT_THAT(probe(), StartsWith("1 compiled"));
  const std::vector<fs::path> before = entries();
  const fs::path inner = before.at(0).parent_path();
  fs::permissions(inner, fs::perms::owner_write, fs::perm_options::remove);
  EXPECT_THAT(probe("", "fill --unprivileged"), StartsWith("1 cached"));
  EXPECT_THAT(probe("", "'plus<4>' --unprivileged"), StartsWith("5 compiled"));
  EXPECT_EQ(entries().size(), before.size());
  fs::permissions(inner, fs::perms::owner_all);
}

TEST_F(Cache, NoRoomOrNoFolderOnlyCostsTime) {
  EXPECT_THAT(probe("ulimit -f 0;"), StartsWith("1 compiled"));
  EXPECT_THAT(entries(), testing::IsEmpty());
  const ScopedVariable under_a_file("CROSSWARP_CACHE_DIR", file_ / "cache");
  EXPECT_THAT(probe(), StartsWith("1 compiled"));
  EXPECT_EQ(cache_info().entries, 0U);
}

TEST_F(Cache, ManyProcessesShareOneFolder) {
  std::array<std::future<std::string>, 6> outputs;
  for (auto& output : outputs) output = std::async(std::launch::async, [this] { return probe(); });
  for (auto& output : outputs) EXPECT_THAT(output.get(), StartsWith("1 "));
  EXPECT_THAT(probe(), StartsWith("1 cached"));
}

TEST_F(Cache, ClearingRemovesOnlyEntries) {
  ASSERT_THAT(probe(), StartsWith("1 compiled"));
  std::uint64_t bytes = 0;
  for (const fs::path& path : entries()) bytes += fs::file_size(path);
  EXPECT_EQ(cache_info().directory, cache_);
  EXPECT_EQ(cache_info().entries, entries().size());
  EXPECT_EQ(cache_info().bytes, bytes);
  const fs::path note = entries().at(0).parent_path() / "note.txt";
  write_file(note, "mine");
  clear_cache();
  EXPECT_THAT(entries(), testing::ElementsAre(note));
}

using Environment = Cache;

TEST_F(Environment, ChoosesTheWorkersAndTheDevice) {
  EXPECT_EQ(probe("CROSSWARP_THREADS=7"), "1 compiled on 7");
  EXPECT_EQ(probe("CROSSWARP_THREADS=1 CROSSWARP_DEVICE=cpu"), "1 cached on 1");
#ifdef __linux__
  EXPECT_EQ(probe(fmt::format("CROSSWARP_THREADS= taskset -c {}", sched_getcpu())),
            "1 cached on 1");
#endif
  for (const char* wrong : {"0", "-1", "two", "2x"}) {
    EXPECT_THAT(probe(fmt::format("CROSSWARP_THREADS={}", wrong)),
                testing::AllOf(HasSubstr("CROSSWARP_THREADS must be"), HasSubstr(wrong)));
  }
  EXPECT_THAT(probe("CROSSWARP_DEVICE=tpu"), HasSubstr("'tpu' (from CROSSWARP_DEVICE)"));
}

}  // namespace
}  // namespace crosswarp::test
