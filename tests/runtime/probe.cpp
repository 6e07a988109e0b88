// probe FILE KERNEL [--unprivileged]: runs KERNEL(device int*) in a process of its own, and prints
// the last element, whether the compiler was loaded, and the number of workers.
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <iostream>

#include "../support/files.hpp"
#include "crosswarp/crosswarp.hpp"

namespace {

/// Makes root, too, obey a folder's permission to write.
void give_up_write_privilege() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> capabilities{};
  syscall(SYS_capget, &header, capabilities.data());
  capabilities[0].effective &= ~(1U << CAP_DAC_OVERRIDE);
  syscall(SYS_capset, &header, capabilities.data());
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 3) return 2;
  if (count > 3) give_up_write_privilege();
  const auto out = crosswarp::Array::zeros({1 << 18}, crosswarp::Dtype::int32);
  crosswarp::load(arguments[1])[arguments[2]]({out}, {.total_threads = out.size()});
  const bool compiled =
      crosswarp::test::read_file("/proc/self/maps").find("crosswarp-compiler") != std::string::npos;
  std::cout << out.elements<int>().back() << (compiled ? " compiled" : " cached") << " on "
            << crosswarp::devices().back().compute_units;
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what();
  return 1;
}
