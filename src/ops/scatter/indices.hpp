// The `refs` of a call, and the error for an index out of range.
#pragma once

#include "crosswarp/scatter.hpp"
#include "ops/scatter/buckets.hpp"
#include "ops/scatter/call.hpp"

namespace crosswarp {

struct ScatterPlan::State {
  Array refs;
  std::int64_t bins;
  bool is_ascending;
  std::optional<ops::scatter::SortedIndices> sorted;
};

namespace ops::scatter {

const Array& array_of(const Refs& refs);

/// The shape of `y[refs]`. Throws LaunchError if `refs` cannot index `y`.
Shape indexed_shape(std::string_view function, const Array& y, const Refs& refs);

/// Indices on the site's device, which may not have been checked yet.
class GivenIndices {
 public:
  /// They are copied if they may overlap `written`.
  GivenIndices(const Site& site, const Refs& refs, std::int64_t bins,
               const Array* written = nullptr);

  const Indices& all() const { return all_; }
  const SortedIndices* sorted() const;

  /// Throws unless all are in range. With `positions`, stores the rows that they name there.
  void check(const Matrix* positions = nullptr);

  /// Whether the rows that they name never decrease. If the first few do not, it checks them all.
  bool is_ascending();

  /// For kernels that check as they go: flags for them to set, and the test of those.
  Array new_flags() const;
  void throw_if_out_of_range(const Array& flags) const;

 private:
  void run_check(const Indices& part, const Array& flags, const Matrix* positions) const;
  [[noreturn]] void throw_for_first_bad_index() const;

  const Site& site_;
  const Shape& shape_;
  const ScatterPlan::State* plan_;
  Indices all_;
  bool is_checked_;
  bool is_ascending_;  ///< Once they are checked.
};

}  // namespace ops::scatter
}  // namespace crosswarp
