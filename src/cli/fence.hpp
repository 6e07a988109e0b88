#pragma once

#include <functional>
#include <string>
#include <vector>

#include "crosswarp/array.hpp"

namespace crosswarp::cli {

// Keeps a kernel's arrays apart, with protected pages around each, so that a kernel which runs off
// an array is stopped and named instead of damaging the process.
class Fence {
 public:
  explicit Fence(std::string kernel_name) : kernel_name_(std::move(kernel_name)) {}

  // A fenced copy of a row-contiguous array. `description` names it in a message.
  Array enclose(const Array& array, const std::string& description);

  // If `launch` touches a protected page, this prints a message and ends the process. If it wrote
  // to the bytes between an array and those pages, this throws KernelFault.
  void run(const std::function<void()>& launch) const;

  struct Enclosure {
    Array array;
    std::string before_start;  // The messages are ready, since a signal handler cannot make them.
    std::string past_end;
  };

 private:
  std::string kernel_name_;
  std::vector<Enclosure> enclosures_;
};

}  // namespace crosswarp::cli
