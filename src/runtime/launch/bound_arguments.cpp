#include "runtime/launch/bound_arguments.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/arrays/convert.hpp"
#include "runtime/fail.hpp"
#include "runtime/launch/match_arguments.hpp"

namespace crosswarp {
namespace {

std::string describe(const Array& array) {
  return fmt::format("an array of {} with shape ({})", name_of(array.dtype()),
                     fmt::join(array.shape(), ", "));
}

std::string describe(const Scalar& number) { return "the number " + to_string(number); }
std::string describe(Argument::Bytes bytes) { return fmt::format("{} raw bytes", bytes.size()); }

std::string describe(std::nullptr_t) { return "a null pointer"; }

std::string expected_array(const Parameter& parameter) {
  if (!parameter.dtype) return parameter.written ? "an array" : "an array or bytes";
  if (parameter.kind == ParameterKind::array) {
    return fmt::format("an array of {}", name_of(*parameter.dtype));
  }
  const bool takes_number = parameter.components == 1 && !parameter.written;
  return fmt::format("{}an array of {} {}", takes_number ? "a number or " : "",
                     parameter.components, name_of(*parameter.dtype));
}

bool takes_dtype(const Parameter& parameter, Dtype dtype) {
  if (!parameter.dtype || dtype == *parameter.dtype) return true;
  return dtype == Dtype::complex64 && parameter.dtype == Dtype::float32 &&
         parameter.components == 2;
}

// Kernels often take packed data as bytes, which a conversion would destroy.
std::string remedy_for_dtype(const Parameter& parameter) {
  const char* convert = "; convert it with astype()";
  if (parameter.dtype != Dtype::uint8 && parameter.dtype != Dtype::int8) return convert;
  return fmt::format("{} or, if the kernel wants its raw bytes, pass a view of them as {}", convert,
                     name_of(*parameter.dtype));
}

bool same_elements(const Array& a, const Array& b) {
  return a.data() == b.data() && a.dtype() == b.dtype() && a.shape() == b.shape() &&
         a.strides() == b.strides();
}

}  // namespace

BoundArguments::BoundArguments(const Signature& signature, std::span<const Argument> arguments,
                               std::int64_t shared_bytes, const Placement& placement,
                               std::span<const Array> variables)
    : signature_(signature), placement_(placement) {
  if (shared_bytes < 0) {
    fail("kernel '{}': shared_bytes must not be negative, but is {}", signature.name, shared_bytes);
  }
  const std::size_t count = signature.callers_parameters().size();
  const std::span<const Argument*> matched = arena_.array<const Argument*>(count);
  match_arguments(signature, arguments, matched);
  bindings_ = arena_.array<Binding>(count + variables.size());
  std::ranges::transform(variables, bindings_.begin() + count, binding_of);
  for (std::size_t i = 0; i < count; ++i) {
    const Parameter& parameter = signature.parameters[i];
    const auto bind_value = [&](const auto& value) { return this->bind(parameter, value); };
    bindings_[i] = parameter.kind == ParameterKind::group_memory
                       ? bind_group_memory(parameter, matched[i], shared_bytes)
                       : std::visit(bind_value, matched[i]->value);
  }
}

void BoundArguments::copy_back() const {
  for (const Copy& copy : copies_) {
    if (copy.written) copy_elements(copy.contiguous, copy.original);
  }
}

Binding BoundArguments::bind(const Parameter& parameter, const Array& array) {
  if (!takes_dtype(parameter, array.dtype())) {
    refuse(parameter, expected_array(parameter), describe(array) + remedy_for_dtype(parameter));
  }
  if (parameter.written && array.is_read_only()) {
    refuse(parameter, "a writable array, as the kernel writes to it", "a read-only one");
  }
  const bool is_input_value = parameter.kind == ParameterKind::value && !parameter.written;
  const bool on_device = !is_on_host(array);
  if (on_device || !is_input_value) {
    placement_.check(array, "kernel", signature_.name, parameter.name);
  }
  const bool contiguous = array.is_row_contiguous();
  if (parameter.written && !contiguous && repeats_elements(array)) {
    refuse(parameter, "distinct elements, as the kernel writes to it",
           fmt::format("a broadcast array with strides ({})", fmt::join(array.strides(), ", ")));
  }
  const Array& source = contiguous ? array : contiguous_copy(array, parameter.written);
  void* data = source.data();
  const std::size_t bytes = source.nbytes();

  if (is_input_value && on_device) {
    if (bytes >= parameter.element_bytes && is_aligned(data, parameter)) return binding_of(source);
    copies_.push_back({source, source.to("cpu"), false});
    return bind(parameter, Array(copies_.back().contiguous));
  }
  if (is_input_value) {
    if (parameter.dtype && (bytes < parameter.element_bytes ||
                            (bytes > parameter.element_bytes && is_copied_whole(parameter)))) {
      if (source.size() == parameter.components) return bind_padded(parameter, data);
      refuse(parameter, expected_array(parameter), describe(array));
    }
    return bind(parameter, Argument::Bytes(static_cast<const std::byte*>(data), bytes));
  }
  if (parameter.kind == ParameterKind::value && bytes < parameter.element_bytes) {
    refuse(parameter, fmt::format("{} bytes", parameter.element_bytes),
           fmt::format("{}, which has {}", describe(array), bytes));
  }
  if (bytes == 0) return temporary(parameter, 0);
  if (!is_aligned(data, parameter)) {
    refuse(parameter, fmt::format("memory aligned to {} bytes", parameter.alignment),
           fmt::format("an array at address {}; pass its copy()", data));
  }
  return {data, {.after = bytes}, on_device};
}

Binding BoundArguments::bind(const Parameter& parameter, const Scalar& number) {
  if (parameter.written) {
    refuse(parameter, expected_array(parameter) + ", as the kernel writes to it", describe(number));
  }
  if (!parameter.dtype || parameter.components != 1) {
    refuse(parameter, expected_array(parameter), describe(number));
  }
  const Binding binding = temporary(parameter, parameter.element_bytes);
  if (!store_if_fits(binding.data, *parameter.dtype, number)) {
    refuse(parameter, describe_range(*parameter.dtype), to_string(number));
  }
  return binding;
}

Binding BoundArguments::bind(const Parameter& parameter, Argument::Bytes bytes) {
  if (parameter.written) {
    refuse(parameter, expected_array(parameter) + ", as the kernel writes to it", describe(bytes));
  }
  if (parameter.kind == ParameterKind::value && bytes.size() < parameter.element_bytes) {
    refuse(parameter, fmt::format("{} bytes", parameter.element_bytes),
           fmt::format("only {}", bytes.size()));
  }
  if (bytes.size() > parameter.element_bytes && is_copied_whole(parameter)) {
    refuse(parameter, fmt::format("{} bytes", parameter.element_bytes), describe(bytes));
  }
  if (bytes.empty()) return temporary(parameter, 0);
  if (is_aligned(bytes.data(), parameter)) {
    return {const_cast<std::byte*>(bytes.data()), {.after = bytes.size()}};
  }
  const Binding binding = temporary(parameter, bytes.size());
  std::memcpy(binding.data, bytes.data(), bytes.size());
  return binding;
}

Binding BoundArguments::bind(const Parameter& parameter, std::nullptr_t) const {
  if (parameter.kind != ParameterKind::array) {
    refuse(parameter, expected_array(parameter), describe(nullptr));
  }
  return {};
}

/// A Metal reference may be to the start of a longer array. CUDA passes just the value.
bool BoundArguments::is_copied_whole(const Parameter& parameter) const {
  return parameter.kind == ParameterKind::value && language_of(signature_) == Language::cuda &&
         !parameter.type.ends_with('&');
}

Binding BoundArguments::bind_group_memory(const Parameter& parameter, const Argument* argument,
                                          std::int64_t default_bytes) {
  const bool is_reference = parameter.type.find('&') != std::string::npos;
  std::uint64_t bytes = default_bytes;
  if (argument) {
    const auto* number = std::get_if<Scalar>(&argument->value);
    if (!number || !store_if_fits(&bytes, Dtype::uint64, *number)) {
      refuse(parameter, "a size in bytes",
             std::visit([](const auto& value) { return describe(value); }, argument->value));
    }
  } else if (bytes == 0 && parameter.written && !is_reference &&
             language_of(signature_) == Language::metal) {
    refuse(parameter, "a size in bytes, as its argument or as shared_bytes", "neither");
  }
  if (is_reference) bytes = std::max(bytes, parameter.element_bytes);
  if (__builtin_add_overflow(shared_bytes_, bytes, &shared_bytes_)) shared_bytes_ = UINT64_MAX;
  return {.extent = {.after = bytes}};
}

/// A vector of three components, or a matrix's column of three, takes the room of four.
Binding BoundArguments::bind_padded(const Parameter& parameter, const void* components) {
  const Binding binding = temporary(parameter, parameter.element_bytes);
  const std::size_t size = size_of(*parameter.dtype);
  std::memset(binding.data, 0, parameter.element_bytes);
  for (std::size_t i = 0; i < parameter.components; ++i) {
    std::memcpy(static_cast<std::byte*>(binding.data) + (i + i / 3) * size,
                static_cast<const std::byte*>(components) + i * size, size);
  }
  return binding;
}

Binding BoundArguments::temporary(const Parameter& parameter, std::size_t bytes) {
  // Only a struct can ask for more than the arena's alignment.
  const std::size_t alignment = parameter.alignment;
  const std::size_t extra = alignment > Allocation::alignment ? alignment : 0;
  std::byte* data = arena_.allocate(bytes + extra, std::min(alignment, Allocation::alignment));
  return {data + (-reinterpret_cast<std::uintptr_t>(data) & (alignment - 1)), {.after = bytes}};
}

/// One view that is passed twice gets one copy, so that it is still one buffer.
const Array& BoundArguments::contiguous_copy(const Array& array, bool written) {
  for (Copy& copy : copies_) {
    if (!same_elements(copy.original, array) || copy.contiguous.device() != array.device())
      continue;
    copy.written |= written;
    return copy.contiguous;
  }
  copies_.push_back({array, array.copy(), written});
  return copies_.back().contiguous;
}

void BoundArguments::refuse(const Parameter& parameter, std::string_view expected,
                            std::string_view got) const {
  fail("kernel '{}': parameter '{}' ({}) expects {}, but got {}", signature_.name, parameter.name,
       parameter.type, expected, got);
}

}  // namespace crosswarp
