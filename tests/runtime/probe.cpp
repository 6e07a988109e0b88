// probe FILE KERNEL [--unprivileged]: runs KERNEL(device int*) in a process of its own, and prints
// the last element, whether the compiler was loaded, and the number of workers.
#include <unistd.h>
#ifdef __linux__
#include <linux/capability.h>
#include <sys/syscall.h>
#else
#include <mach-o/dyld.h>
#endif

#include <array>
#include <iostream>

#include "../support/files.hpp"
#include "crosswarp/crosswarp.hpp"

namespace {

#ifdef __linux__
/// Makes root, too, obey a folder's permission to write.
void give_up_write_privilege() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> capabilities{};
  syscall(SYS_capget, &header, capabilities.data());
  capabilities[0].effective &= ~(1U << CAP_DAC_OVERRIDE);
  syscall(SYS_capset, &header, capabilities.data());
}

bool has_loaded(const char* library) {
  return crosswarp::test::read_file("/proc/self/maps").find(library) != std::string::npos;
}
#else
void give_up_write_privilege() {}  // Nobody builds as root on a Mac.

bool has_loaded(const char* library) {
  for (std::uint32_t image = 0; image < _dyld_image_count(); ++image) {
    if (std::string_view(_dyld_get_image_name(image)).find(library) != std::string::npos)
      return true;
  }
  return false;
}
#endif

}  // namespace

int main(int count, char** arguments) try {
  if (count < 3) return 2;
  if (count > 3) give_up_write_privilege();
  const auto out = crosswarp::Array::zeros({1 << 18}, crosswarp::Dtype::int32);
  crosswarp::load(arguments[1])[arguments[2]]({out}, {.total_threads = out.size()});
  const bool compiled = has_loaded("crosswarp-compiler");
  std::cout << out.elements<int>().back() << (compiled ? " compiled" : " cached") << " on "
            << crosswarp::devices().back().compute_units;
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what();
  return 1;
}
