#pragma once

#include "compiler/cpu/schedule/graph.hpp"

namespace crosswarp::cpu {

inline constexpr double cycles_per_instruction = 0.3;

/// Roughly the cycles that an out-of-order core takes, with the spills that the order would need.
double cost_of(const Graph& graph, const Order& order);

}  // namespace crosswarp::cpu
