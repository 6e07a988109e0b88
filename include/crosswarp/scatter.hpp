// Updating and reading the rows of an array by index.
//
// `y` has one row for each bin; a row is one number or has any shape. `refs` holds integers, in any
// shape, and negative ones count from the end. An index out of range is a LaunchError that names
// its position and value, and leaves `y` unchanged.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "crosswarp/array.hpp"
#include "crosswarp/export.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp {

struct GatherOptions {
  std::string device{};          ///< Empty: where the arrays live, else CROSSWARP_DEVICE.
  std::function<void()> poll{};  ///< As in `LaunchOptions`.
};

struct ScatterOptions {
  bool deterministic = false;  ///< The same bits on every run, for any number of threads.
  std::string device{};
  std::function<void()> poll{};
};

/// Indices that are checked and arranged once, for many calls. It stands in for `refs`, of which it
/// keeps its own copy, and may be used from many threads at once.
class CROSSWARP_API ScatterPlan {
 public:
  /// `bins` is the length of the arrays that it will index.
  ScatterPlan(const Array& refs, std::int64_t bins, const GatherOptions& options = {});

  std::int64_t bins() const;

  /// The indices, none of them negative, in the shape that they were given in. It is read-only.
  const Array& refs() const;

  struct State;
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

using Refs = std::variant<Array, ScatterPlan>;
using ScatterValues = std::variant<Array, Scalar>;

/// `y[refs[i]] += x[i]` for every i, in place; returns `y`. `x` broadcasts to the shape of
/// `y[refs]`, and is converted to y's dtype. Halves are summed as floats, and rounded once.
CROSSWARP_API Array scatter_add(const Array& y, const Refs& refs, const ScatterValues& x,
                                const ScatterOptions& options = {});

/// The same with the minimum or the maximum in place of the sum. A NaN wins, as in NumPy.
CROSSWARP_API Array scatter_min(const Array& y, const Refs& refs, const ScatterValues& x,
                                const ScatterOptions& options = {});
CROSSWARP_API Array scatter_max(const Array& y, const Refs& refs, const ScatterValues& x,
                                const ScatterOptions& options = {});

/// A new array of `y[refs[i]]`, whose shape is that of `refs` followed by that of a row.
CROSSWARP_API Array gather(const Array& y, const Refs& refs, const GatherOptions& options = {});

}  // namespace crosswarp
