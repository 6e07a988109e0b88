// Runs any range of random kernels, and shrinks one that fails. Kernels run in child processes, so
// a crash or a hang is one more failure.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cpu/random/random_kernel.hpp"

namespace crosswarp::test {
namespace {

constexpr int seconds_for_a_run = 60;

struct Progress {
  Word seed = 0;
  Mode mode = Mode::guarded;
  Word runs = 0;
  Word failures = 0;
};

/// As `wait` gives it: 0 if `action` returned true.
int status_of_child(const std::function<bool()>& action) {
  const pid_t child = fork();
  if (child == 0) _exit(action() ? 0 : 1);
  int status = 1;
  waitpid(child, &status, 0);
  return status;
}

// The limit is on processor time, so that a busy machine makes no failure.
std::optional<std::string> run_in_time(const RandomKernel& kernel, Mode mode) {
  const itimerval limit{.it_interval = {}, .it_value = {seconds_for_a_run, 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
  return kernel.run(mode);
}

void report(Progress& progress, std::string_view what) {
  ++progress.failures;
  fmt::print("seed {}, {}: {}\n", progress.seed, name_of(progress.mode),
             what.substr(0, what.find('\n')));
}

std::vector<Mode> modes_to_run(const RandomKernel& kernel, std::string_view wanted) {
  if (wanted == "usual") return {kernel.usual_mode()};
  if (wanted == name_of(Mode::portable)) return {Mode::portable};
  std::vector<Mode> modes = kernel.modes();
  std::erase_if(modes, [&](Mode mode) { return wanted != "all" && wanted != name_of(mode); });
  return modes;
}

bool run_range(Word first, Word count, std::string_view modes) {
  Progress& progress = *new (mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Progress{.seed = first};
  const auto run_the_rest = [&] {
    for (; progress.seed - first < count; ++progress.seed) {
      const RandomKernel kernel(progress.seed);
      for (const Mode mode : modes_to_run(kernel, modes)) {
        progress.mode = mode;
        ++progress.runs;
        if (const auto failure = run_in_time(kernel, mode)) report(progress, *failure);
      }
    }
    return true;
  };
  while (const int status = status_of_child(run_the_rest)) {
    report(progress, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process exited");
    ++progress.seed;
  }
  fmt::print("{} kernels from seed {}: {} runs, {} failures\n", count, first, progress.runs,
             progress.failures);
  return progress.failures == 0;
}

bool shrink(Word seed, Mode mode, bool prints_source) {
  const auto status_of = [&](const RandomKernel& kernel) {
    return status_of_child([&] { return !run_in_time(kernel, mode); });
  };
  RandomKernel smallest(seed);
  const int status = status_of(smallest);
  if (status == 0) return true;
  std::set<Word> left_out;
  for (Word piece = 0; piece < smallest.pieces(); ++piece) {
    left_out.insert(piece);
    RandomKernel smaller(seed, left_out);
    if (smaller.describe(mode) != smallest.describe(mode) && status_of(smaller) == status) {
      smallest = std::move(smaller);
    } else {
      left_out.erase(piece);
    }
  }
  fmt::print("{}\n", prints_source ? smallest.source(mode) : smallest.describe(mode));
  status_of_child([&] {
    fmt::print("{}\n", run_in_time(smallest, mode).value_or("this time it passed"));
    return true;
  });
  return false;
}

}  // namespace
}  // namespace crosswarp::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace crosswarp::test;
  Word first = 0;
  Word count = 1;
  std::string modes = "usual";
  bool shrinks = false;
  bool prints_source = false;
  CLI::App app("Runs random kernels, and compares their results with a reference's.");
  app.add_option("first", first, "The first seed")->required();
  app.add_option("count", count, "How many seeds");
  app.add_option("--mode", modes, "usual is one mode for each seed; portable is for a card")
      ->check(CLI::IsMember({"usual", "all", "guarded", "unguarded", "large_offsets", "checked",
                             "whole_warps", "one_lane", "portable"}));
  app.add_flag("--shrink", shrinks, "Print the least of the first seed's kernel that still fails");
  app.add_flag("--source", prints_source, "With --shrink, print the whole source");
  CLI11_PARSE(app, argc, argv);

  const char* sources = std::getenv("CROSSWARP_SOURCE_DIR");
  if (chdir(sources ? sources : BUILT_FROM) != 0) std::perror("cannot enter the source folder");
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  setenv("CROSSWARP_CACHE_BYTES", "0", 0);
  if (!shrinks) return run_range(first, count, modes) ? 0 : 1;
  for (const Mode mode : modes_to_run(RandomKernel(first), modes)) {
    if (!shrink(first, mode, prints_source)) return 1;
  }
  fmt::print("seed {} passes\n", first);
}
