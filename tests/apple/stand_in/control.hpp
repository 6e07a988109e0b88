// What tests can see of the stand-in for Metal, and have it do.
//
// The environment chooses the Mac: STAND_IN_MACOS is its major version (15), and STAND_IN_GPU is
// "apple" (the default), "intel" or "none".
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "crosswarp/export.hpp"

namespace stand_in {

struct Control {
  // What has happened.
  std::map<std::string, std::int64_t> sent{};   ///< By selector.
  std::map<std::string, std::int64_t> alive{};  ///< By class.
  std::vector<std::uint64_t>
      last_indices{};  ///< Of the last encoder's buffers, as they were bound.
  std::string last_source{};
  std::uint64_t last_language_version = 0;
  std::int64_t last_math_mode = 0;

  // What will.
  std::uint64_t max_group_size = 1024;  ///< Of new pipelines, as if registers were short.
  std::int64_t next_error = 0;          ///< Ends the next command buffer that runs.
  std::int64_t polls_to_finish = 2;     ///< A command buffer runs when `status` is asked so often.
  std::int64_t refused_buffers = 0;     ///< So many of the next are not made.
};

/// Only while no other thread uses Metal.
CROSSWARP_API Control& control();

}  // namespace stand_in
