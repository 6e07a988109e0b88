#include "runtime/launch/placement.hpp"

#include <algorithm>

#include "runtime/arrays/transfer.hpp"
#include "runtime/device.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

/// Up to here a host array is a value, such as a shape or a 4 x 4 matrix.
constexpr std::int64_t max_value_elements = 16;

const Array* first_on_device(std::span<const Array> arrays) {
  const auto found = std::ranges::find_if_not(arrays, is_on_host);
  return found == arrays.end() ? nullptr : &*found;
}

const Array* first_on_device(std::span<const Argument> arguments) {
  for (const Argument& argument : arguments) {
    const auto* array = std::get_if<Array>(&argument.value);
    if (array && !is_on_host(*array)) return array;
  }
  return nullptr;
}

/// A name with no number, such as "cuda", suits every card of its kind.
bool suits(std::string_view named, std::string_view device) {
  return named.empty() || named == device.substr(0, device.find(':'));
}

}  // namespace

Placement::Placement(std::string_view named, std::span<const Array> arrays)
    : Placement(named, first_on_device(arrays)) {}

Placement::Placement(std::string_view named, std::span<const Argument> arguments)
    : Placement(named, first_on_device(arguments)) {}

Placement::Placement(std::string_view named, const Array* on_device)
    : device_(&find_device(on_device && suits(named, on_device->device()) ? on_device->device()
                                                                          : named)),
      has_device_arrays_(on_device != nullptr) {
  if (on_device && named.empty()) takes_host_arrays_ = &find_device("") == device_;
}

std::string_view Placement::home() const { return has_device_arrays_ ? device_->name() : "cpu"; }

void Placement::check(const Array& array, std::string_view what, std::string_view name,
                      std::string_view parameter) const {
  if (!has_device_arrays_ || array.device() == device_->name()) return;
  const bool on_host = is_on_host(array);
  if (on_host && (takes_host_arrays_ || array.size() <= max_value_elements)) return;
  fail("{0} '{1}' runs on {2}, but '{3}' is on {4}\n  hint: move it with to(\"{2}\"){5}", what,
       name, device_->name(), parameter, array.device(),
       on_host ? ", or name the device to have host arrays copied there and back" : "");
}

}  // namespace crosswarp
