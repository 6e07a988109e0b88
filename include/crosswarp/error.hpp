#pragma once

#include <stdexcept>

#include "crosswarp/export.hpp"

namespace crosswarp {

/// The base of everything that Crosswarp throws.
class CROSSWARP_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The source is wrong, unsupported or beyond a limit. The message starts with file:line:column.
class CROSSWARP_API CompileError : public Error {
 public:
  using Error::Error;
};

/// The call is wrong: its arguments, sizes, kernel name or device.
class CROSSWARP_API LaunchError : public Error {
 public:
  using Error::Error;
};

/// A running kernel did something wrong.
class CROSSWARP_API KernelFault : public Error {
 public:
  using Error::Error;
};

}  // namespace crosswarp
