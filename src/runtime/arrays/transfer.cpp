#include "runtime/arrays/transfer.hpp"

#include "runtime/arrays/convert.hpp"
#include "runtime/arrays/device_memory.hpp"
#include "runtime/device.hpp"

namespace crosswarp {
namespace {

DeviceMemory& memory_of(const Array& array) { return *find_device(array.device()).memory(); }

}  // namespace

void copy_elements(const Array& from, const Array& to) {
  if (from.size() == 0) return;
  if (from.device() == to.device()) {
    return is_on_host(from) ? copy_host_elements(from, to) : memory_of(from).copy(from, to);
  }
  // Only whole blocks cross between the host and a device.
  if (!from.is_row_contiguous()) return copy_elements(from.copy(), to);
  if (!to.is_row_contiguous()) return copy_elements(from.to(to.device()), to);
  if (is_on_host(from)) return memory_of(to).upload(from.data(), to.data(), from.nbytes());
  if (is_on_host(to)) return memory_of(from).download(from.data(), to.data(), from.nbytes());
  copy_elements(from.to("cpu"), to);
}

void fill_elements(const Array& to, const Scalar& value) {
  if (is_on_host(to)) return fill_elements(to.data(), to.dtype(), to.size(), value);
  std::uint64_t bits = 0;
  fill_elements(&bits, to.dtype(), 1, value);
  if (to.size() != 0) memory_of(to).fill(to, bits);
}

}  // namespace crosswarp
