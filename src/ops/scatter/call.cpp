#include "ops/scatter/call.hpp"

#include <algorithm>
#include <vector>

#include "core/cpu_abi.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/cpu/worker_pool.hpp"
#include "runtime/device.hpp"
#include "runtime/fail.hpp"
#include "runtime/launch/placement.hpp"

namespace crosswarp::ops::scatter {
namespace {

constexpr std::int64_t max_narrow_width = 16;
constexpr std::int8_t any_step = -1;

bool is_float(Dtype sum) { return sum == Dtype::float32 || sum == Dtype::float64; }

std::string_view identity_of(const Combination& combination) {
  const bool floats = is_float(combination.sum);
  if (combination.operation == Operation::add) return floats ? "-0.0f" : "0";
  if (combination.operation == Operation::min) {
    return floats ? "INFINITY" : "numeric_limits<Sum>::max()";
  }
  return floats ? "-INFINITY" : "numeric_limits<Sum>::lowest()";
}

}  // namespace

Site::Site(std::string_view function, std::string_view named_device,
           const std::function<void()>& poll, std::span<const Array> arrays,
           std::span<const std::string_view> names)
    : function(function), poll(poll) {
  const Placement placement(named_device, arrays);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    placement.check(arrays[i], "the operation", function, names[i]);
  }
  device = placement.device().name();
  home = placement.home();
  is_cpu = placement.device().memory() == nullptr;
  widest_atomic = is_cpu ? 0 : placement.device().widest_atomic();
  // The CPU's full description reads files, which takes longer than a small scatter.
  compute_units =
      is_cpu ? cpu::WorkerPool::instance().size() : placement.device().info().compute_units;
}

/// Only the common steps are constants, so that few arrays need code of their own.
Call::KnownSteps Call::known_steps(const Matrix& matrix) {
  const auto known = [](std::int64_t step, std::int64_t packed) {
    return step == 0 || step == packed ? static_cast<std::int8_t>(step) : any_step;
  };
  return {matrix.width <= max_narrow_width ? known(matrix.steps.row, matrix.width) : any_step,
          known(matrix.steps.column, 1)};
}

Call& Call::y(const Matrix& y) {
  if (y.width > max_count) {
    fail("{}: a row of y has {} elements, but the limit is {}; take its columns in parts",
         site_.function, y.width, max_count);
  }
  job.y = y.steps;
  job.window = static_cast<std::uint32_t>(std::min(y.rows, max_count));
  job.width = static_cast<std::uint32_t>(y.width);
  made_for_.combination.element = y.dtype();
  made_for_.y = known_steps(y);
  made_for_.narrow_width = y.width <= max_narrow_width ? y.width : 0;
  made_for_.has_wide_offsets = y.memory.nbytes() >= cpu::large_buffer_bytes;
  return *this;
}

Call& Call::refs(const Indices& refs) {
  job.refs = refs.list.steps;
  job.count = static_cast<std::uint32_t>(refs.count());
  job.bins = refs.bins;
  job.first_bin = refs.first_bin;
  made_for_.index = refs.list.dtype();
  made_for_.refs = known_steps(refs.list);
  made_for_.has_wide_positions = size_of(refs.list.dtype()) == 8 || refs.bins > INT32_MAX;
  return *this;
}

Call& Call::x(const Matrix& x) {
  job.x = x.steps;
  made_for_.value = x.dtype();
  made_for_.x = known_steps(x);
  return *this;
}

Call& Call::combining(const Combination& combination) {
  made_for_.combination = combination;
  return *this;
}

Call& Call::with(std::string_view macro, std::string_view value) {
  macros_.append("#define ").append(macro).append(" ").append(value).append("\n");
  return *this;
}

Call& Call::with(std::string_view macro, std::int64_t value) {
  return with(macro, std::to_string(value));
}

GeneratedSource Call::source() const {
  const auto& [operation, element, sum] = made_for_.combination;
  std::string text = macros_;
  const auto define = [&](std::string_view macro, const auto& value) {
    text += fmt::format("#define {} {}\n", macro, value);
  };
  define("Index", metal_type(made_for_.index));
  define("Element", metal_type(element));
  define("Value", metal_type(made_for_.value));
  define("Sum", metal_type(sum));
  define("Position", made_for_.has_wide_positions ? "ulong" : "uint");
  define("Offset", made_for_.has_wide_offsets ? "long" : "int");
  define("ON_CPU", int{made_for_.is_for_cpu});
  define("SUM_BYTES", size_of(sum));
  define("SUM_IS_FLOAT", int{is_float(sum)});
  define("OPERATION", static_cast<int>(operation));
  define("IDENTITY", fmt::format("Sum({})", identity_of(made_for_.combination)));

  define("WIDTH", made_for_.narrow_width);
  define("Y_ROW", made_for_.y.row);
  define("Y_COLUMN", made_for_.y.column);
  define("REFS_ROW", made_for_.refs.row);
  define("X_ROW", made_for_.x.row);
  define("X_COLUMN", made_for_.x.column);
  const std::array types{element, made_for_.value, sum};
  return {.text = fmt::format("{}#include \"{}\"\n", text, file_),
          .kernel = "run",
          .allows_double = std::ranges::count(types, Dtype::float64) != 0};
}

void Call::run(std::initializer_list<Array> arrays, Size3 groups, Size3 group_size) const {
  const Kernel kernel =
      generated_kernel(KernelKey(file_, made_for_, macros_), [this] { return source(); });
  std::vector<Argument> arguments;
  arguments.reserve(arrays.size() + 1);
  arguments.assign(arrays.begin(), arrays.end());
  arguments.emplace_back(std::as_bytes(std::span(&job, 1)));
  LaunchOptions options{.groups = groups,
                        .group_size = group_size,
                        .device = std::string(site_.device),
                        .poll = site_.poll};
  options.suppress = harmless_races;
  options.guards = false;  // Each tests every index that it uses.
  kernel(arguments, options);
}

void Call::run_on_cells(std::initializer_list<Array> arrays) const {
  if (has_narrow_rows()) {
    return run(arrays, ceil_div(job.count, group_threads), std::uint32_t{group_threads});
  }
  constexpr std::uint32_t rows = group_threads / warp_lanes;
  run(arrays, {ceil_div(job.width, warp_lanes), ceil_div(job.count, rows)},
      {std::uint32_t{warp_lanes}, rows});
}

}  // namespace crosswarp::ops::scatter
