// Specialises and launches the kernels in kernels/.
#pragma once

#include <functional>

#include "crosswarp/kernel.hpp"
#include "ops/generated_kernel.hpp"
#include "ops/scatter/matrix.hpp"

namespace crosswarp::ops::scatter {

/// A CPU is expected to miss its caches in an array larger than this.
inline constexpr std::int64_t cached_bytes = 12 << 20;

/// Where one call of a public function runs.
struct Site {
  /// Throws LaunchError if the arrays, which have these `names`, cannot be used together.
  Site(std::string_view function, std::string_view named_device, const std::function<void()>& poll,
       std::span<const Array> arrays, std::span<const std::string_view> names);

  std::string_view function;
  const std::function<void()>& poll;
  std::string_view device;
  std::string_view home;  ///< Of new results.
  bool is_cpu;
  std::int64_t compute_units;
  std::size_t widest_atomic;  ///< In bytes. Zero on the CPU, which does better without them.
};

enum class Operation : std::uint8_t { add, min, max };

struct Combination {
  Operation operation = Operation::add;
  Dtype element = Dtype::uint32;  ///< y's.
  Dtype sum = Dtype::uint32;      ///< What updates are made in.
};

struct Indices {
  Matrix list;
  std::int64_t bins;
  std::int64_t first_bin = 0;  ///< The row of the whole of y that a kernel's y starts with.

  std::int64_t count() const { return list.rows; }
  Indices part(std::int64_t first, std::int64_t count) const {
    return {list.part(first, count), bins, first_bin};
  }
};

/// One launch. Describing an operand fills its part of the job, and of what the code is made for.
class Call {
 public:
  Call(const Site& site, std::string_view file) : site_(site), file_(file) {
    job.width = 1;
    made_for_.is_for_cpu = site.is_cpu;
  }

  Call& y(const Matrix& y);
  Call& refs(const Indices& refs);
  Call& x(const Matrix& x);
  Call& combining(const Combination& combination);
  Call& with(std::string_view macro, std::string_view value);
  Call& with(std::string_view macro, std::int64_t value);

  /// Whether a thread takes a whole row of `y`.
  bool has_narrow_rows() const { return made_for_.narrow_width != 0; }

  /// The job follows `arrays`.
  void run(std::initializer_list<Array> arrays, Size3 groups, Size3 group_size) const;

  /// With threads as `Cells` wants them, for `job.count` rows.
  void run_on_cells(std::initializer_list<Array> arrays) const;

  Job job{};
  std::vector<std::string> harmless_races;  ///< Lines that the checker is not to report.

 private:
  struct KnownSteps {
    std::int8_t row = 1;
    std::int8_t column = 1;
  };

  struct Specialisation {
    Combination combination;
    Dtype index = Dtype::uint32;
    Dtype value = Dtype::uint32;
    KnownSteps y, refs, x;
    std::uint8_t narrow_width = 1;
    bool has_wide_positions = false;
    bool has_wide_offsets = false;
    bool is_for_cpu = false;
  };

  static KnownSteps known_steps(const Matrix& matrix);
  GeneratedSource source() const;

  const Site& site_;
  std::string_view file_;
  Specialisation made_for_;
  std::string macros_;
};

}  // namespace crosswarp::ops::scatter
