// An interpreter for PTX, written from NVIDIA's specification, for machines with no card. It is
// strict where the specification leaves behaviour undefined, and runs threads in a hostile order.
// It never counts as having run on a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace crosswarp::simulator {

class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    invalid_ptx,
    invalid_launch,
    illegal_address,
    misaligned_address,
    undefined_behaviour,  ///< A wrong member mask, a deadlock, a trap.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind(kind) {}

  Kind kind;
};

/// Device addresses [address, address + bytes), whose contents are at `data`.
struct Allocation {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  std::byte* data = nullptr;
};

struct Launch {
  std::array<std::uint32_t, 3> grid{1, 1, 1};
  std::array<std::uint32_t, 3> block{1, 1, 1};
  std::uint32_t dynamic_shared_bytes = 0;
  std::span<const std::byte> parameters;  ///< The entry's one parameter.
  /// The allocation that holds a device address, or one of no bytes. Addresses are below 2^56.
  std::function<Allocation(std::uint64_t address)> find_allocation;
  std::uint64_t seed = 1;  ///< Of the schedule.
};

/// What a driver would report about the entry.
struct Attributes {
  std::string entry;
  std::uint32_t version = 0;       ///< Of PTX: 10 × major + minor.
  std::uint32_t architecture = 0;  ///< 80 for sm_80.
  std::uint32_t parameter_bytes = 0;
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t max_threads = 1024;
};

struct Program;

/// A module with one entry. Every failure is an Error. Launches may run on many threads at once.
class Module {
 public:
  explicit Module(std::string_view ptx);

  const Attributes& attributes() const;
  void run(const Launch& launch) const;

 private:
  std::shared_ptr<const Program> program_;
};

}  // namespace crosswarp::simulator
