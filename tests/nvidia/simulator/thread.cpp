#include "nvidia/simulator/thread.hpp"

#include <cstring>

namespace crosswarp::simulator {
namespace {

Bits compute(const Instruction& self, const Bits* registers, unsigned shift = 0) {
  const auto operand = [&](int index) {
    return self.source_type.extend(registers[self.in[index]] >> shift);
  };
  return self.function(self, operand(0), operand(1), operand(2), operand(3));
}

void compute_pair(const Instruction& self, Bits* registers) {
  const Bits low = compute(self, registers);
  const Bits high = compute(self, registers, 16);
  if (self.count == 2) registers[self.out[1]] = high;
  registers[self.out[0]] = self.count == 2 ? low : (high << 16 | (low & 0xffff)) & self.out_mask;
}

void repack(const Instruction& self, Bits* registers) {
  const unsigned bits = self.type.bits / self.count;
  Bits whole = self.action == Action::unpack ? registers[self.in[0]] : 0;
  for (unsigned part = 0; part < self.count; ++part) {
    if (self.action == Action::unpack) {
      registers[self.out[part]] = whole >> part * bits & low_bits(bits);
    } else {
      whole |= (registers[self.in[part]] & low_bits(bits)) << part * bits;
    }
  }
  if (self.action == Action::pack) registers[self.out[0]] = whole;
}

void access(const Instruction& self, Bits* registers, std::byte* data) {
  const unsigned bytes = self.type.bits / 8;
  for (unsigned element = 0; element < self.count; ++element, data += bytes) {
    if (self.action == Action::store) {
      std::memcpy(data, &registers[self.in[element + 1]], bytes);
      continue;
    }
    Bits old = 0;
    std::memcpy(&old, data, bytes);
    old = self.type.extend(old);
    if (self.action == Action::atomic) {
      const Bits updated = self.function(self, old, self.type.extend(registers[self.in[1]]),
                                         registers[self.in[2]], 0);
      std::memcpy(data, &updated, bytes);
    }
    registers[self.out[element]] = old & self.out_mask;
  }
}

// The lane that a shuffle reads, which is the reader's own if the one it asks for is out of range.
unsigned source_lane(const Thread& thread, int lane) {
  const Instruction& self = *thread.next;
  const int operand = static_cast<int>(thread.registers[self.in[1]] & 31);
  const int clamp = static_cast<int>(thread.registers[self.in[2]] & 31);
  const int segment = static_cast<int>(thread.registers[self.in[2]] >> 8 & 31);
  const int limit = (lane & segment) | (clamp & ~segment);
  if (self.warp_action == WarpAction::up) return lane - operand >= limit ? lane - operand : lane;
  const int source = self.warp_action == WarpAction::down ? lane + operand
                     : self.warp_action == WarpAction::butterfly
                         ? lane ^ operand
                         : (lane & segment) | (operand & ~segment);
  return source <= limit ? source : lane;
}

}  // namespace

bool advance(Thread& thread, const Program& program, Memory& memory, unsigned accesses) {
  Bits* registers = thread.registers;
  while (accesses > 0) {
    const Instruction& self = *thread.next;
    switch ((registers[self.guard] != 0) == self.guard_value ? self.action : Action::nothing) {
      case Action::compute:
        registers[self.out[0]] = compute(self, registers) & self.out_mask;
        break;
      case Action::compute_pair:
        compute_pair(self, registers);
        break;
      case Action::pack:
      case Action::unpack:
        repack(self, registers);
        break;
      case Action::load:
      case Action::store:
      case Action::atomic:
        access(self, registers,
               memory.locate(self, registers[self.in[0]] + self.offset, thread.index));
        accesses -= self.space < Space::local;
        break;
      case Action::branch:
        if (registers[self.in[0]] >= self.targets.size()) {
          throw Error(Error::Kind::undefined_behaviour, "the index is beyond the list of labels");
        }
        thread.next = &program.code[self.targets[registers[self.in[0]]]];
        continue;
      case Action::nothing:
        break;
      case Action::trap:
        throw Error(Error::Kind::undefined_behaviour, "the thread trapped");
      default:
        return true;
    }
    ++thread.next;
  }
  return false;
}

void run_together(std::span<Thread> warp, std::uint32_t members) {
  const Instruction& self = *warp[std::countr_zero(members)].next;
  std::array<Bits, 32> values{};
  values.fill(0x7bad'bad1);
  Bits votes = 0;
  Bits total = 0;
  for_each_lane(members, [&](unsigned lane) {
    values[lane] = self.type.extend(warp[lane].registers[warp[lane].next->in[0]]);
    votes |= Bits{values[lane] != 0} << lane;
    const bool is_first = (members & low_bits(lane)) == 0;
    total =
        is_first || !self.function ? values[lane] : self.function(self, total, values[lane], 0, 0);
  });
  const auto result = [&](unsigned lane) -> Bits {
    Bits equals = 0;
    switch (self.warp_action) {
      case WarpAction::sync:
      case WarpAction::ballot:
        return votes;
      case WarpAction::all:
        return votes == members;
      case WarpAction::any:
        return votes != 0;
      case WarpAction::match:
        for_each_lane(members,
                      [&](unsigned each) { equals |= Bits{values[each] == values[lane]} << each; });
        return equals;
      case WarpAction::reduce:
        return total;
      default:
        return values[source_lane(warp[lane], static_cast<int>(lane))];
    }
  };
  for_each_lane(members, [&](unsigned lane) {
    const Instruction& own = *warp[lane].next;
    warp[lane].registers[own.out[0]] = result(lane) & own.out_mask;
  });
}

}  // namespace crosswarp::simulator
