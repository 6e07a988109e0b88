// What the subcommands that take a FILE have in common.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "crosswarp/module.hpp"

namespace crosswarp::cli {

// Refuses a FILE that cannot be read, too.
CompileOptions checked_options(const SourceOptions& options);

Module load_source(const SourceOptions& options);

// The kernels that --kernel names, else all in the file. There is at least one.
std::vector<std::string> chosen_kernels(const Module& module, const SourceOptions& options);

// `named`, else empty if CROSSWARP_DEVICE is set (the library reads it), else the best device.
std::string chosen_device(const std::string& named);

// Refuses the source file itself.
Destination checked_destination(const std::string& name, const SourceOptions& options);

// Splits at the first '='. `form`, such as "NAME=VALUE", is for the message if there is none.
std::pair<std::string, std::string> split_assignment(std::string_view text, std::string_view form);

}  // namespace crosswarp::cli
