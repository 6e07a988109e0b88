#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace crosswarp::cli {

// One line on standard error, if that is a terminal. It is wiped at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool is_wanted) : is_shown_(is_wanted && isatty(STDERR_FILENO) != 0) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (percent_ >= 0) std::fprintf(stderr, "\r%*s\r", cells + 7, "");
  }

  void show(double share) {
    const int percent = static_cast<int>(share * 100);
    if (!is_shown_ || percent == percent_) return;
    percent_ = percent;
    const int filled = percent * cells / 100;
    const std::string line =
        fmt::format("\r[{:#<{}}{:-<{}}] {:3}%", "", filled, "", cells - filled, percent);
    std::fputs(line.c_str(), stderr);
  }

 private:
  static constexpr int cells = 30;

  bool is_shown_;
  int percent_ = -1;
};

}  // namespace crosswarp::cli
