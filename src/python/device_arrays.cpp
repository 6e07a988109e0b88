#include "python/device_arrays.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include <functional>

#include "python/borrowed_arrays.hpp"
#include "python/values.hpp"
#include "runtime/arrays/device_memory.hpp"
#include "runtime/arrays/transfer.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::python {
namespace {

using Stream = DeviceMemory::Stream;

// DLPack's numbers for streams.
constexpr std::int64_t unordered = -1;
constexpr std::int64_t legacy_stream = 1;

/// Puts two streams in order when memory goes back to the side that may reuse it. Any thread may
/// end it, with or without the GIL.
class Loan {
 public:
  Loan(std::shared_ptr<void> memory, nb::handle keeper, std::function<void()> order)
      : memory_(std::move(memory)), keeper_(keeper.inc_ref()), order_(std::move(order)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    try {
      order_();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a fault stays, for the next wait.
    }
    if (!Py_IsInitialized()) return;
    const nb::gil_scoped_acquire gil;
    keeper_.dec_ref();
  }

 private:
  std::shared_ptr<void> memory_;
  nb::handle keeper_;
  std::function<void()> order_;
};

Array copy_to_device(nb::handle source, std::string_view device) {
  const Subject subject{"", "argument", "array"};
  const BorrowedArray borrowed = borrow_array(source, subject);
  const Array array = borrowed.array ? *borrowed.array : array_of_numbers(source, subject);
  const ReleasedGil released;
  Array result = Array::empty(array.shape(), array.dtype(), device);
  copy_elements(array, result);
  return result;
}

}  // namespace

std::string device_from_dlpack(int type, int index) {
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return "cpu";
  const bool is_card = type == nb::device::cuda::value || type == nb::device::cuda_managed::value;
  return is_card ? fmt::format("cuda:{}", index) : "";
}

std::shared_ptr<void> borrow_on_card(const std::string& device, std::shared_ptr<void> memory,
                                     nb::handle stream) {
  DeviceMemory& card = memory_of(device);
  if (stream.is_none()) {
    return std::make_shared<Loan>(std::move(memory), stream, [&card] { card.wait(); });
  }
  const auto theirs = nb::cast<Stream>(stream.attr("handle"));
  card.follow(theirs);
  return std::make_shared<Loan>(std::move(memory), stream, [&card, theirs] { card.lead(theirs); });
}

std::pair<int, int> dlpack_device_of(const Array& array) {
  // Apple's GPU shares the host's memory.
  if (is_on_host(array) || array.device() == "metal") return {nb::device::cpu::value, 0};
  const std::string_view name = array.device();
  return {nb::device::cuda::value, std::stoi(std::string(name.substr(name.find(':') + 1)))};
}

nb::capsule lend_on_card(const Array& array, nb::handle stream, nb::handle keeper) {
  const Subject subject{"", "__dlpack__'s argument", "stream"};
  const std::int64_t given = stream.is_none() ? legacy_stream : integer_from(stream, subject);
  if (given < unordered) subject.refuse("None, -1 or a stream's number", stream);
  DeviceMemory& card = memory_of(array.device());
  if (given != unordered) card.lead(given);
  // A stream that nobody keeps may be gone by the time the memory comes back.
  std::optional<Stream> theirs;
  if (given != unordered && (given <= legacy_stream || !keeper.is_none())) theirs = given;
  auto loan = std::make_unique<Loan>(std::make_shared<Array>(array), keeper,
                                     [&card, theirs] { card.follow(theirs); });
  return {loan.release(), [](void* ended) noexcept { delete static_cast<Loan*>(ended); }};
}

void add_device_arrays(nb::module_& module) {
  module.def("to_device", copy_to_device, nb::arg().none(), nb::arg());
  module.def("stream_of", [](std::string_view device) { return memory_of(device).stream(); });
  module.def("synchronize", [](std::string_view device) {
    const ReleasedGil released;
    synchronize(device);
  });
}

}  // namespace crosswarp::python
