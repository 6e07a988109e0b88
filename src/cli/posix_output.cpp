#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <list>
#include <random>

#include "cli/errors.hpp"
#include "cli/interrupts.hpp"
#include "cli/output.hpp"

namespace crosswarp::cli {
namespace {

namespace fs = std::filesystem;

std::string write_failure(std::string_view name, int error) {
  return fmt::format("cannot write '{}': {}", name, std::strerror(error));
}

// Gives 0, or the error's number.
int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd wanted{descriptor, POLLOUT, 0};
      poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

// Takes the result of open(), and closes it.
void write_and_close(int descriptor, const Output& output) {
  int error = descriptor < 0 ? errno : 0;
  for (const std::string_view piece : output.pieces) {
    if (error == 0) error = write_all(descriptor, piece);
  }
  // Some file systems report a full disk only here.
  if (error == 0 && fsync(descriptor) != 0 && errno != EINVAL && errno != ENOTSUP) error = errno;
  if (descriptor >= 0 && close(descriptor) != 0 && error == 0) error = errno;
  if (error != 0) throw Error(write_failure(output.destination.name(), error));
}

// A name beside a file, deleted unless it is renamed over that file.
class TemporaryFile {
 public:
  explicit TemporaryFile(const Destination& destination)
      : destination_(destination),
        path_(destination.file().parent_path() /
              fmt::format(".crosswarp-{}-{:08x}.tmp", getpid(), std::random_device()())) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  int create() const {
    const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat old{};
    if (descriptor >= 0 && stat(destination_.file().c_str(), &old) == 0)
      fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
  }

  void replace_file() const {
    if (rename(path_.c_str(), destination_.file().c_str()) == 0) return;
    throw Error(write_failure(destination_.name(), errno));
  }

 private:
  const Destination& destination_;
  fs::path path_;
};

// Unlike fs::weakly_canonical alone, this follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(fs::absolute(path));
}

}  // namespace

void report_write_failures_as_errors() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool try_print(std::string_view text) {
  const int error = write_all(STDOUT_FILENO, text);
  if (error == 0 || error == EPIPE) return error == 0;
  throw Error(fmt::format("cannot write to standard output: {}", std::strerror(error)));
}

Destination::Destination(std::string name) : name_(std::move(name)) {
  if (is_standard_output()) return;
  if (name_.empty()) refuse("the name of an output file is empty");
  const auto require = [&](bool success) {
    if (!success) refuse("{}", write_failure(name_, errno));
  };
  struct stat status{};
  const bool exists = stat(name_.c_str(), &status) == 0;
  require(exists || errno == ENOENT);
  if (name_.ends_with('/') || S_ISDIR(status.st_mode)) refuse("{}", write_failure(name_, EISDIR));
  require(!exists || access(name_.c_str(), W_OK) == 0);
  if (exists && !S_ISREG(status.st_mode)) return;

  file_ = follow_links(name_);
  const DeferredInterrupts deferred;
  const TemporaryFile trial(*this);
  const int descriptor = trial.create();
  require(descriptor >= 0);
  close(descriptor);
}

void write_outputs(const std::vector<Output>& outputs) {
  // Streams come first: they can block, and Ctrl-C must work then.
  for (const Output& output : outputs) {
    if (output.destination.is_standard_output()) {
      for (const std::string_view piece : output.pieces) print(piece);
    } else if (output.destination.file().empty()) {
      write_and_close(open(output.destination.name().c_str(), O_WRONLY | O_CLOEXEC), output);
    }
  }
  const DeferredInterrupts deferred;
  std::list<TemporaryFile> written;
  for (const Output& output : outputs) {
    if (output.destination.file().empty()) continue;
    write_and_close(written.emplace_back(output.destination).create(), output);
  }
  for (const TemporaryFile& file : written) file.replace_file();
}

}  // namespace crosswarp::cli
