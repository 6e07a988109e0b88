#include "python/launcher.hpp"

#include <algorithm>
#include <array>

#include <memory_resource>

#include "python/borrowed_arrays.hpp"
#include "python/numpy.hpp"
#include "python/safety_options.hpp"
#include "python/values.hpp"
#include "runtime/fail.hpp"
#include "runtime/kernel_state.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/launch/match_arguments.hpp"

namespace crosswarp::python {
namespace {

/// False if the keyword is no launch option.
bool read_option(std::string_view kernel, std::string_view keyword, nb::handle value,
                 LaunchOptions& options) {
  const Subject subject{kernel, keyword};
  std::optional<Size3>* size = keyword == "total_threads" ? &options.total_threads
                               : keyword == "groups"      ? &options.groups
                               : keyword == "group_size"  ? &options.group_size
                                                          : nullptr;
  if (size) {
    if (!value.is_none()) *size = size_from(value, subject);
  } else if (keyword == "shared_bytes") {
    options.shared_bytes = integer_from(value, subject);
  } else if (keyword == "device") {
    if (!value.is_none()) options.device = text_from(value, subject);
  } else {
    return read_safety_option(subject, value, options);
  }
  return true;
}

/// Converts a launch's arguments, and carries what the kernel wrote back to their sources.
class Conversions {
 public:
  explicit Conversions(std::string_view kernel) : kernel_(kernel) {}

  decltype(Argument::value) convert(nb::handle object, const Parameter& parameter) {
    const Subject subject{kernel_, "parameter", parameter.name};
    if (numpy::is_array(object)) {
      if (std::optional<Array> array = numpy::view(object)) {
        return aligned(std::move(*array), parameter);
      }
    } else if (is_number(object)) {
      return scalar_from(object, subject, parameter.dtype);
    } else if (PyBytes_Check(object.ptr())) {
      const auto bytes = nb::borrow<nb::bytes>(object);
      return Argument::Bytes(static_cast<const std::byte*>(bytes.data()), bytes.size());
    } else if (is_list_or_tuple(object)) {
      return from_sequence(object, parameter, subject);
    } else if (object.is_none() && parameter.kind == ParameterKind::array) {
      return nullptr;
    }
    return from_other(object, parameter, subject);
  }

  void finish() const {
    for (const AlignedCopy& copy : copies_) {
      if (copy.written) copy_elements(copy.copy, copy.original);
    }
    for (const Loan& loan : loans_) {
      if (!loan.written_as || loan.borrowed.after_write.is_none()) continue;
      Subject{kernel_, "parameter", loan.written_as->name}.call(loan.borrowed.after_write);
    }
  }

 private:
  struct Loan {
    BorrowedArray borrowed;
    const Parameter* written_as = nullptr;
  };

  struct AlignedCopy {
    Array original;
    Array copy;
    bool written;
  };

  static Array from_sequence(nb::handle object, const Parameter& parameter,
                             const Subject& subject) {
    if (parameter.kind == ParameterKind::group_memory) subject.refuse("a size in bytes", object);
    if (parameter.written) subject.refuse("an array, as the kernel writes to it", object);
    if (!parameter.dtype) subject.refuse("a structured NumPy scalar or array, or bytes", object);
    Array array = array_of_numbers(object, subject, parameter.dtype);
    if (parameter.kind == ParameterKind::value && array.size() != parameter.components) {
      const std::uint32_t count = parameter.components;
      subject.refuse(count == 1 ? "a number" : fmt::format("{} numbers", count), object);
    }
    return array;
  }

  decltype(Argument::value) from_other(nb::handle object, const Parameter& parameter,
                                       const Subject& subject) {
    // One object that is passed twice is one buffer, even if it has to be copied.
    auto loan = std::ranges::find_if(
        loans_, [&](const Loan& old) { return old.borrowed.source.is(object); });
    if (loan == loans_.end()) loan = loans_.insert(loan, {borrow_array(object, subject)});
    if (parameter.written) loan->written_as = &parameter;
    const BorrowedArray& borrowed = loan->borrowed;
    if (!borrowed.array) {
      const nb::object number = subject.call(helpers().number_of, {object});
      if (!is_number(number)) subject.refuse("an array, a number, a list or bytes", object);
      return scalar_from(number, subject, parameter.dtype);
    }
    if (borrowed.record_bytes != 0) check_records(borrowed, parameter, subject);
    return aligned(*borrowed.array, parameter);
  }

  static void check_records(const BorrowedArray& records, const Parameter& parameter,
                            const Subject& subject) {
    if (parameter.element_bytes == 1) return;  // A pointer to void or to bytes takes anything.
    if (parameter.dtype) {
      subject.refuse(fmt::format("elements of {}", name_of(*parameter.dtype)), records.source);
    }
    if (records.record_bytes == parameter.element_bytes) return;
    fail(
        "{} ({}) expects structs of {} bytes, but got ones of {}\n"
        "  hint: give the dtype align=True, or the struct's own offsets and itemsize",
        subject.text(), parameter.type, parameter.element_bytes, records.record_bytes);
  }

  /// Python gives its users no say in alignment, so a copy stands in where the runtime would
  /// refuse.
  Array aligned(Array array, const Parameter& parameter) {
    if (is_aligned(array.data(), parameter) || !array.is_row_contiguous() ||
        (parameter.written && array.is_read_only())) {
      return array;
    }
    for (AlignedCopy& old : copies_) {
      if (old.original.data() != array.data() || old.original.nbytes() != array.nbytes()) continue;
      old.written |= parameter.written;
      return Array::view(old.copy.data(), array.shape(), array.dtype(),
                         {.device = std::string(array.device())});
    }
    copies_.push_back({array, array.copy(), parameter.written});
    return copies_.back().copy;
  }

  std::string_view kernel_;
  std::vector<Loan> loans_;
  std::vector<AlignedCopy> copies_;
};

}  // namespace

Launcher::Launcher(Kernel kernel)
    : kernel_(std::move(kernel)), signature_(Kernel::State::of(kernel_).lowered.signature) {}

nb::object Launcher::call(const CallArguments& call) const {
  const std::size_t most = call.positional.size() + call.named.size();
  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::pmr::vector<PyObject*> objects(most, &memory);
  std::ranges::copy(call.positional, objects.begin());

  // What an object becomes depends on its parameter, so the values are filled in after matching.
  Conversions conversions(signature_.name);
  std::pmr::vector<Argument> arguments(&memory);
  arguments.reserve(most);
  for (std::size_t i = 0; i < call.positional.size(); ++i) arguments.emplace_back(0);
  LaunchOptions options;
  for (std::size_t i = 0; i < call.named.size(); ++i) {
    const std::string_view keyword = call.name(i);
    if (read_option(signature_.name, keyword, call.named[i], options)) continue;
    if (keyword.empty()) fail("kernel '{}' has no parameter ''", signature_.name);
    objects[arguments.size()] = call.named[i];
    arguments.emplace_back(0).name = keyword;
  }
  std::pmr::vector<const Argument*> matched(signature_.callers_parameters().size(), &memory);
  match_arguments(signature_, arguments, matched);
  for (std::size_t i = 0; i < matched.size(); ++i) {
    if (!matched[i]) continue;
    const std::size_t index = matched[i] - arguments.data();
    arguments[index].value = conversions.convert(objects[index], signature_.parameters[i]);
  }

  {
    ReleasedGil released;
    options.poll = released.signal_poll();
    options.print = released.printer();
    options.warn = released.warner();
    kernel_(arguments, options);
  }
  conversions.finish();
  return nb::none();
}

}  // namespace crosswarp::python
