#include "nvidia/simulator/memory.hpp"

#include <algorithm>
#include <sstream>

namespace crosswarp::simulator {
namespace {

constexpr std::byte rubbish{0xfb};

[[noreturn]] void fail(Error::Kind kind, const char* problem, Bits address) {
  std::ostringstream text;
  text << "address 0x" << std::hex << address << ' ' << problem;
  throw Error(kind, text.str());
}

}  // namespace

Memory::Memory(const Program& program, const Launch& launch, std::uint32_t threads)
    : program_(program),
      launch_(launch),
      shared_(program.attributes.static_shared_bytes + launch.dynamic_shared_bytes),
      local_(std::size_t{program.attributes.local_bytes} * threads, rubbish) {}

void Memory::reset() { std::ranges::fill(shared_, rubbish); }

Allocation Memory::variable_at(Space space, Bits address, std::uint32_t thread) {
  const Bits index =
      (address - (space == Space::global ? window_of(space) : 0)) >> Variable::spacing_bits;
  if (index >= program_.variables.size() || program_.variables[index].space != space) return {};
  const Variable& variable = program_.variables[index];
  if (variable.is_dynamic) {
    return {variable.address, launch_.dynamic_shared_bytes,
            shared_.data() + program_.attributes.static_shared_bytes};
  }
  const std::byte* storage = space == Space::shared ? shared_.data()
                             : space == Space::local
                                 ? &local_[std::size_t{thread} * program_.attributes.local_bytes]
                             : space == Space::parameter ? launch_.parameters.data()
                                                         : program_.constants.data();
  return {variable.address, variable.bytes,
          const_cast<std::byte*>(storage) + variable.storage_offset};
}

std::byte* Memory::locate(const Instruction& access, Bits address, std::uint32_t thread) {
  const Bits bytes = access.count * access.type.bits / 8;
  if (address % bytes != 0) fail(Error::Kind::misaligned_address, "is misaligned", address);
  Space space = access.space;
  if (space == Space::generic) {
    space = static_cast<Space>(std::max<Bits>(address >> 56, 1));
    if (space != Space::global) address -= window_of(space);
  }
  const auto holds = [&](const Allocation& each) {
    return address - each.address < each.bytes && address - each.address + bytes <= each.bytes;
  };
  Allocation found;
  if (space == Space::global && address < window_of(space)) {
    if (const auto* recent = std::ranges::find_if(recent_, holds); recent != recent_.end()) {
      return recent->data + (address - recent->address);
    }
    std::shift_right(recent_.begin(), recent_.end(), 1);
    found = recent_.front() = launch_.find_allocation(address);
  } else if (access.action == Action::load || space == Space::shared ||
             (space == Space::local && access.action == Action::store)) {
    found = variable_at(space, address, thread);
  }
  if (!holds(found)) fail(Error::Kind::illegal_address, "is out of bounds", address);
  return found.data + (address - found.address);
}

}  // namespace crosswarp::simulator
