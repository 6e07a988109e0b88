#pragma once

#include "compiler/cpu/schedule/graph.hpp"

namespace crosswarp::cpu {

/// The cheapest of a few orders, of which one is close to the first.
Order best_order(const Graph& graph);

}  // namespace crosswarp::cpu
