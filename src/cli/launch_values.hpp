#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/value.hpp"
#include "crosswarp/module.hpp"

namespace crosswarp::cli {

struct LaunchValues {
  std::vector<Argument> arguments;
  std::map<std::string, Value> by_name;  // The parameters that have memory, and the variables.
};

// Reads each NAME=VALUE, and sets the variables among them. `wanted` names the values that will be
// printed or saved. Every name is checked before any file is read.
LaunchValues read_values(const Module& module, const KernelInfo& info,
                         const std::vector<std::string>& assignments,
                         const std::vector<std::string>& wanted);

}  // namespace crosswarp::cli
