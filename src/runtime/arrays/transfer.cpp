#include "runtime/arrays/transfer.hpp"

#include "runtime/arrays/convert.hpp"
#include "runtime/arrays/device_memory.hpp"
#include "runtime/device.hpp"

namespace crosswarp {

DeviceMemory& memory_of(std::string_view device) { return *find_device(device).memory(); }

void copy_elements(const Array& from, const Array& to) {
  if (from.size() == 0) return;
  if (from.device() == to.device()) {
    return is_on_host(from) ? copy_host_elements(from, to)
                            : memory_of(from.device()).copy(from, to);
  }
  // Only whole blocks cross between the host and a device.
  if (!from.is_row_contiguous()) return copy_elements(from.copy(), to);
  if (!to.is_row_contiguous()) return copy_elements(from.to(to.device()), to);
  if (is_on_host(from)) return memory_of(to.device()).upload(from.data(), to.data(), from.nbytes());
  if (is_on_host(to))
    return memory_of(from.device()).download(from.data(), to.data(), from.nbytes());
  copy_elements(from.to("cpu"), to);
}

void fill_elements(const Array& to, const Scalar& value) {
  if (is_on_host(to)) return fill_elements(to.data(), to.dtype(), to.size(), value);
  std::uint64_t bits = 0;
  fill_elements(&bits, to.dtype(), 1, value);
  if (to.size() != 0) memory_of(to.device()).fill(to, bits);
}

}  // namespace crosswarp
