#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "crosswarp/array.hpp"
#include "crosswarp/compile_options.hpp"
#include "crosswarp/dtype.hpp"
#include "crosswarp/export.hpp"
#include "crosswarp/launch.hpp"
#include "crosswarp/parameter.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp {

/// How many groups of one size a device runs at once. A launch may always have more.
struct Occupancy {
  std::uint32_t groups_per_unit = 0;  ///< In one multiprocessor or worker; 0 if a group cannot fit.
  std::uint32_t resident_groups = 0;  ///< In the whole device.
  double fraction = 0;                ///< Of the threads that the device holds at once.
};

struct KernelInfo {
  std::string name;
  Language language = Language::metal;
  std::vector<Parameter> parameters;
  std::vector<Parameter> variables;  ///< Those of its module that it uses; see `Module::variable`.
  std::uint32_t max_group_size = 0;
  std::uint32_t best_group_size = 0;
  std::uint64_t shared_bytes = 0;   ///< Group memory that the kernel declares.
  std::uint64_t private_bytes = 0;  ///< Local arrays that stay in memory, for each thread.
  std::uint32_t registers = 0;      ///< For each thread; 0 on the CPU.
  Occupancy occupancy{};            ///< At `best_group_size`.
};

/// One argument of a launch: an array, a number, the bytes of a struct, or a null pointer.
struct Argument {
  using Bytes = std::span<const std::byte>;

  Argument(Array array) : value(std::move(array)) {}
  Argument(Bytes bytes) : value(bytes) {}
  Argument(std::nullptr_t) : value(nullptr) {}
  template <std::convertible_to<Scalar> T>
  Argument(T number) : value(Scalar(number)) {}

  std::variant<Array, Scalar, Bytes, std::nullptr_t> value;
  std::string name;  ///< Empty for an argument given by position.
};

/// An argument given by the parameter's name. These follow the ones given by position.
inline Argument named(std::string name, Argument argument) {
  argument.name = std::move(name);
  return argument;
}

/// A kernel of a module. It may be called from many threads at once.
class CROSSWARP_API Kernel {
 public:
  /// Runs the kernel, which changes arrays in place. On arrays that live on a GPU it may return
  /// before the kernel is done: see `synchronize`.
  void operator()(std::span<const Argument> arguments, const LaunchOptions& options) const;
  void operator()(std::initializer_list<Argument> arguments, const LaunchOptions& options) const {
    (*this)(std::span(arguments.begin(), arguments.size()), options);
  }

  const std::string& name() const;
  KernelInfo info(std::string_view device = {}) const;

  /// For groups of `group_size` threads that are each given `shared_bytes`.
  Occupancy occupancy(std::int64_t group_size, std::int64_t shared_bytes = 0,
                      std::string_view device = {}) const;

  /// The sizes that a launch of `total_threads` with no `group_size` gets.
  LaunchConfig launch_config(Size3 total_threads, std::string_view device = {}) const;

  /// The code for whole groups of `group_size` (default: the best size), for people to read. For a
  /// target such as "sm_90", the assembly is PTX.
  std::string code(CodeFormat format, std::optional<Size3> group_size = {},
                   std::string_view target = "cpu") const;

  struct State;
  explicit Kernel(std::shared_ptr<State> state, std::vector<Array> variables = {});

 private:
  std::shared_ptr<State> state_;
  std::vector<Array> variables_;
};

}  // namespace crosswarp
