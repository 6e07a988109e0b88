#include "crosswarp/body_kernel.hpp"

#include <algorithm>
#include <climits>
#include <cstdio>

#include "runtime/body/body_source.hpp"
#include "runtime/cache/digest.hpp"
#include "runtime/fail.hpp"
#include "runtime/launch/arena.hpp"
#include "runtime/launch/group_memory.hpp"
#include "runtime/launch/placement.hpp"
#include "runtime/module_state.hpp"
#include "runtime/variables.hpp"

namespace crosswarp {
namespace {

constexpr std::size_t variants_in_memory = 256;

void check_count(const std::string& kernel, std::string_view what, std::size_t count,
                 const std::vector<std::string>& names) {
  if (count == names.size()) return;
  fail("kernel '{}': {} must have {} {} ({}), but has {}", kernel, what, names.size(),
       names.size() == 1 ? "entry" : "entries", fmt::join(names, ", "), count);
}

/// Covers all that the generated source takes from a call.
Digest variant_key(const BodySource& source, const BodyCall& call) {
  fmt::memory_buffer key;
  const auto add = [&](auto value) {
    const auto* bytes = reinterpret_cast<const char*>(&value);
    key.append(bytes, bytes + sizeof value);
  };
  for (const Array& input : call.inputs) {
    add(input.dtype());
    add(source.passing_of(input));
  }
  for (const Dtype dtype : call.output_dtypes) add(dtype);
  for (const auto& [name, argument] : call.template_arguments) {
    add(name.size());
    key.append(name);
    add(argument.index());
    std::visit(add, argument);
  }
  return digest_of({key.data(), key.size()});
}

LaunchSizes checked_grid(const std::string& kernel, const BodyCall& call,
                         const GroupLimits& limits) {
  LaunchSizes sizes{checked_thread_count(kernel, "grid", call.grid), {}};
  // Callers often take min(grid, 256) for the group, which is 0 when there is nothing to do.
  if (volume(sizes.total_threads) == 0) return sizes;
  sizes.group_size = checked_group_size(kernel, "threadgroup", call.threadgroup, limits);
  for (int axis = 0; axis < 3; ++axis) {
    sizes.group_size[axis] = std::min(sizes.group_size[axis], sizes.total_threads[axis]);
  }
  if (limits.whole_groups) round_up_to_whole_groups(kernel, sizes);
  check_thread_total(kernel, sizes);
  return sizes;
}

/// The memory for each of the generated parameters, in order.
class BodyBindings {
 public:
  BodyBindings(const BodySource& source, const Signature& signature)
      : source_(source),
        parameters_(signature.parameters),
        bindings_(arena_.array<Binding>(parameters_.size() - signature.asks_occupancy)) {}

  void add_input(std::size_t index, const Array& given) {
    const Array& input = needs_copy(given) ? copies_.emplace_back(given.copy()) : given;
    add(input);
    if (source_.passing_of(input) == Passing::scalar) return;
    const LayoutUse& use = source_.layout_use(index);
    if (use.shape) {
      check_lengths(index, input.shape());
      add_numbers<int>(input.shape(), layout_axes(index, input));
    }
    if (use.strides) add_numbers<std::int64_t>(input.strides(), layout_axes(index, input));
    if (use.ndim) add_numbers<int>(std::array{static_cast<std::int64_t>(input.ndim())}, 1);
  }

  void add(const Array& array) {
    if (array.size() == 0) return add_numbers<std::int64_t>({}, 0);
    bindings_[count_++] = binding_of(array);
  }

  void add_output(const Array& array, const BodyCall& call) {
    add(array);
    if (array.size() == 0 || call.init_value) return;
    bindings_[count_ - 1].must_be_filled = true;
    bindings_[count_ - 1].is_blank = call.outputs.empty();
  }

  /// What follows the outputs.
  void add_rest(std::span<const Array> variables) {
    if (count_ + variables.size() < bindings_.size()) {
      const auto bytes = static_cast<std::uint64_t>(source_.options().shared_memory);
      bindings_[count_++] = {.extent = {.after = bytes}};
    }
    for (const Array& variable : variables) add(variable);
  }

  std::span<const Binding> bindings() const { return bindings_; }

 private:
  bool needs_copy(const Array& input) const {
    const Parameter& parameter = parameters_[count_];
    // A body can cast its input's const away.
    return (source_.options().ensure_row_contiguous && !input.is_row_contiguous()) ||
           !is_aligned(input.data(), parameter) || (parameter.written && input.is_read_only());
  }

  void check_lengths(std::size_t index, const Shape& shape) const {
    if (std::ranges::max(shape) <= INT_MAX) return;
    fail("kernel '{0}': {1}_shape holds ints, which end at {2}, but '{1}' has shape ({3})",
         source_.options().name, source_.options().input_names[index], INT_MAX,
         fmt::join(shape, ", "));
  }

  std::size_t layout_axes(std::size_t index, const Array& input) const {
    if (source_.language() == Language::metal) return input.ndim();
    if (input.ndim() <= cuda_layout_axes) return cuda_layout_axes;
    fail("kernel '{}': a CUDA body's shapes and strides have at most {} axes, but '{}' has {}",
         source_.options().name, cuda_layout_axes, source_.options().input_names[index],
         input.ndim());
  }

  /// Zeros fill the rest of `room`.
  template <class T>
  void add_numbers(std::span<const std::int64_t> numbers, std::size_t room) {
    const std::span<T> copy = arena_.array<T>(room);
    std::ranges::copy(numbers, copy.begin());
    bindings_[count_++] = {copy.data(), {.after = copy.size_bytes()}};
  }

  const BodySource& source_;
  const std::vector<Parameter>& parameters_;
  Arena arena_;
  std::span<Binding> bindings_;
  std::size_t count_ = 0;
  std::vector<Array> copies_;
};

std::vector<Array> given_outputs(const BodyKernelOptions& options, const BodyCall& call) {
  check_count(options.name, "outputs", call.outputs.size(), options.output_names);
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    const Array& output = call.outputs[i];
    const Dtype dtype = call.output_dtypes[i];
    if (output.shape() != call.output_shapes[i] || output.dtype() != dtype ||
        !output.is_row_contiguous() || output.is_read_only() ||
        reinterpret_cast<std::uintptr_t>(output.data()) % size_of(dtype) != 0) {
      fail(
          "kernel '{}': output '{}' must be a writable, aligned, row-contiguous array of {} with "
          "shape ({})",
          options.name, options.output_names[i], name_of(dtype),
          fmt::join(call.output_shapes[i], ", "));
    }
  }
  if (!call.init_value) return call.outputs;
  for (const Array& output : call.outputs) {
    fill_elements(output, *call.init_value);
  }
  return call.outputs;
}

Placement checked_placement(const BodyKernelOptions& options, const BodyCall& call) {
  const bool by_inputs = std::ranges::all_of(call.outputs, is_on_host);
  const Placement placement(call.device, by_inputs ? call.inputs : call.outputs);
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    placement.check(call.inputs[i], "kernel", options.name, options.input_names[i]);
  }
  for (std::size_t i = 0; i < std::min(call.outputs.size(), options.output_names.size()); ++i) {
    placement.check(call.outputs[i], "kernel", options.name, options.output_names[i]);
  }
  return placement;
}

std::vector<Array> allocate_outputs(const BodyKernelOptions& options, const BodyCall& call,
                                    std::string_view device) {
  if (!call.outputs.empty()) return given_outputs(options, call);
  std::vector<Array> outputs;
  outputs.reserve(call.output_shapes.size());
  try {
    for (const Shape& shape : call.output_shapes) {
      const Dtype dtype = call.output_dtypes[outputs.size()];
      outputs.push_back(call.init_value ? Array::full(shape, *call.init_value, dtype, device)
                                        : Array::empty(shape, dtype, device));
    }
  } catch (const LaunchError& error) {
    fail("kernel '{}': output '{}': {}", options.name, options.output_names[outputs.size()],
         error.what());
  }
  return outputs;
}

void print_source(const BodySource& source, const BodyCall& call) {
  const std::string text = fmt::format("Generated source code for `{}`:\n```\n{}```\n",
                                       source.options().name, source.generate(call));
  if (call.print) return call.print(text);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

struct BodyKernel::State {
  struct Variant {
    std::shared_ptr<Kernel::State> kernel;
    std::vector<Array> variables;
  };

  explicit State(std::unique_ptr<const BodySource> body) : source(std::move(body)) {}

  std::shared_ptr<Variant> compile_for(const BodyCall& call) const {
    const BodyKernelOptions& options = source->options();
    Source whole{.text = source->generate(call),
                 .name = fmt::format("<body of {}>", options.name),
                 .directory = "",
                 .options = {.language = source->language(),
                             .math_mode = options.math_mode,
                             .strict = options.strict}};
    try {
      const auto kernel = Module::State::of(std::move(whole))->kernel(source->kernel_name());
      return std::make_shared<Variant>(
          Variant{kernel, VariableStore().arrays_of(kernel->lowered.signature.variables)});
    } catch (const CompileError& error) {
      std::string_view message = error.what();
      while (message.ends_with('\n')) message.remove_suffix(1);
      fail<CompileError>("{}{}", message, source->hint_for(message, call));
    }
  }

  const std::unique_ptr<const BodySource> source;
  MemoryCache<Variant> variants{variants_in_memory};
};

BodyKernel::BodyKernel(std::shared_ptr<State> state) : state_(std::move(state)) {}

std::vector<Array> BodyKernel::operator()(const BodyCall& call) const {
  const BodySource& source = *state_->source;
  const BodyKernelOptions& options = source.options();
  check_count(options.name, "inputs", call.inputs.size(), options.input_names);
  check_count(options.name, "output_shapes", call.output_shapes.size(), options.output_names);
  check_count(options.name, "output_dtypes", call.output_dtypes.size(), options.output_names);
  if (call.verbose) print_source(source, call);

  const std::shared_ptr<State::Variant> variant =
      state_->variants.get(variant_key(source, call), [&] { return state_->compile_for(call); });
  const Signature& signature = variant->kernel->lowered.signature;
  const Placement placement = checked_placement(options, call);
  Executable& executable = variant->kernel->executable_on(placement.device());
  const LaunchSizes sizes = checked_grid(options.name, call, executable.group_limits());
  if (std::cmp_greater(options.shared_memory, executable.free_shared_bytes())) {
    refuse_shared_bytes(signature, executable.free_shared_bytes(), options.shared_memory);
  }
  std::vector<Array> outputs = allocate_outputs(options, call, placement.home());
  if (volume(sizes.total_threads) == 0) return outputs;

  BodyBindings bindings(source, signature);
  for (std::size_t i = 0; i < call.inputs.size(); ++i) bindings.add_input(i, call.inputs[i]);
  for (const Array& output : outputs) bindings.add_output(output, call);
  bindings.add_rest(variant->variables);
  try {
    executable.run({sizes, bindings.bindings(), call.poll, call.print, Safety::of(call)});
  } catch (const KernelFault& fault) {
    if (options.shared_memory == 0) blame_missing_shared_bytes(signature, fault, "shared_memory");
    throw;
  }
  return outputs;
}

BodyKernel metal_kernel(BodyKernelOptions options) {
  return BodyKernel(std::make_shared<BodyKernel::State>(metal_body(std::move(options))));
}

BodyKernel cuda_kernel(BodyKernelOptions options) {
  return BodyKernel(std::make_shared<BodyKernel::State>(cuda_body(std::move(options))));
}

}  // namespace crosswarp
