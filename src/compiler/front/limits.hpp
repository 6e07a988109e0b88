// Where the front ends stop. docs/metal.md states these.
#pragma once

#include <cstdint>

namespace crosswarp::front {

inline constexpr std::uint64_t max_file_bytes = 64 << 20;
inline constexpr std::uint64_t max_inclusions = 20'000;
inline constexpr std::uint64_t max_tokens = 8'000'000;  ///< Counting every step of each macro.
inline constexpr std::uint64_t max_expanded_bytes = 64 << 20;
inline constexpr std::uint64_t max_instantiations = 100'000;
inline constexpr std::uint64_t max_template_steps = 4'000'000;  ///< Deductions and the like, too.
inline constexpr unsigned max_template_depth = 1024;
inline constexpr unsigned max_constexpr_depth = 512;
inline constexpr unsigned max_constexpr_steps = 2'000'000;
inline constexpr unsigned max_bracket_depth = 1024;

}  // namespace crosswarp::front
