// A double holds the exact product of two floats, and rounding its sum, quotient or root once more
// gives the correctly rounded float. So all formats compute in doubles, but for a float's fma.
#include <algorithm>
#include <bit>
#include <cmath>

#include "nvidia/simulator/opcode.hpp"

namespace crosswarp::simulator {
namespace {

using Self = const Instruction&;

struct Format {
  explicit Format(Type type)
      : fraction_bits(type.bits == 64                 ? 52
                      : type.bits == 32               ? 23
                      : type.kind == Type::Kind::ieee ? 10
                                                      : 7),
        bias((1 << (type.bits - fraction_bits - 2)) - 1),
        sign(Bits{1} << (type.bits - 1)),
        infinity(sign - (Bits{1} << fraction_bits)) {}

  int fraction_bits;
  int bias;
  Bits sign;
  Bits infinity;
};

Bits flushed(Type type, Bits value) {
  const Format format(type);
  return (value & format.infinity) == 0 ? value & format.sign : value;
}

double value_of(Type type, Bits value) {
  if (type.bits == 64) return std::bit_cast<double>(value);
  if (type.bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(value));
  const Format format(type);
  const Bits size = value & (format.sign - 1);
  const int exponent = std::max(static_cast<int>(size >> format.fraction_bits), 1);
  const auto digits = static_cast<double>(size - (Bits(exponent - 1) << format.fraction_bits));
  const double magnitude = size > format.infinity ? NAN
                           : size == format.infinity
                               ? INFINITY
                               : std::ldexp(digits, exponent - format.bias - format.fraction_bits);
  return value & format.sign ? -magnitude : magnitude;
}

template <class Real>
Real whole(Real value, Rounding rounding) {
  if (rounding == Rounding::nearest) return std::nearbyint(value);
  if (rounding == Rounding::zero) return std::trunc(value);
  return rounding == Rounding::down ? std::floor(value) : std::ceil(value);
}

// A long double holds every 64-bit integer.
Bits rounded(Type type, long double value, Rounding rounding) {
  const Format format(type);
  if (std::isnan(value)) return format.sign - 1;
  const Bits sign = std::signbit(value) ? format.sign : 0;
  if (std::isinf(value)) return sign | format.infinity;
  const int exponent = std::max(std::ilogb(value), 1 - format.bias);
  const auto digits = static_cast<Bits>(
      std::fabs(whole(std::ldexp(value, format.fraction_bits - exponent), rounding)));
  const bool rounds_outward =
      rounding == Rounding::nearest || rounding == (sign ? Rounding::down : Rounding::up);
  if (exponent > format.bias) return sign | (format.infinity - !rounds_outward);
  return sign | ((Bits(exponent + format.bias - 1) << format.fraction_bits) + digits);
}

double input(Self self, Bits value) {
  return value_of(self.source_type, self.flushes ? flushed(self.source_type, value) : value);
}

Bits output(Self self, double value) {
  if (self.saturates) value = value > 0 ? std::min(value, 1.0) : 0;
  if (self.type.bits == 64) return std::bit_cast<Bits>(value);
  const bool is_plain =
      self.type.bits == 32 && self.rounding == Rounding::nearest && !std::isnan(value);
  const Bits bits = is_plain ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                             : rounded(self.type, value, self.rounding);
  return self.flushes ? flushed(self.type, bits) : bits;
}

double fused(Self self, double a, double b, double c) {
  if (self.type.bits != 32) {
    const double sum = std::fma(a, b, c);
    // An addend that is too small to change the double still settles a 16-bit tie.
    const bool is_lost = self.type.bits == 16 && c != 0 && sum == a * b && std::isfinite(sum);
    return is_lost ? std::nextafter(sum, c * INFINITY) : sum;
  }
  return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}

// The mode is set for .NaN. Negative zero is the lesser.
double least(Self self, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return self.mode != 0 ? NAN : std::isnan(a) ? b : a;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

// The mode is set for .approx, which multiplies by a reciprocal that may have been flushed.
double quotient(Self self, double a, double b) {
  return self.mode != 0 && std::fabs(b) > 0x1p126 ? a * std::copysign(0.0, b) : a / b;
}

// The mode has a bit for each of less, equal, greater and unordered.
Bits compare(Self self, Bits left, Bits right, Bits, Bits) {
  const double a = input(self, left);
  const double b = input(self, right);
  return self.mode >> (a < b ? 0 : a == b ? 1 : a > b ? 2 : 3) & 1;
}

#define FUNCTION(name, ...)                                                          \
  NamedFunction {                                                                    \
    name, [](Self self, Bits first, Bits second, Bits third, Bits) {                 \
      [[maybe_unused]] const double a = input(self, first), b = input(self, second), \
                                    c = input(self, third);                          \
      return output(self, __VA_ARGS__);                                              \
    }                                                                                \
  }

constexpr std::array functions = {
    FUNCTION("add", a + b),
    FUNCTION("sub", a - b),
    FUNCTION("mul", a* b),
    FUNCTION("fma", fused(self, a, b, c)),
    FUNCTION("div", quotient(self, a, b)),
    FUNCTION("rcp", 1 / a),
    FUNCTION("sqrt", std::sqrt(a)),
    FUNCTION("rsqrt", 1 / std::sqrt(a)),
    FUNCTION("ex2", std::exp2(a)),
    FUNCTION("lg2", std::log2(a)),
    FUNCTION("neg", -a),
    FUNCTION("abs", std::fabs(a)),
    FUNCTION("min", least(self, a, b)),
    FUNCTION("max", -least(self, -a, -b)),
    NamedFunction{"copysign",
                  [](Self self, Bits a, Bits b, Bits, Bits) {
                    const Bits sign = Format(self.type).sign;
                    return (a & sign) | (b & ~sign);
                  }},
};

#undef FUNCTION

Bits float_to_integer(Self self, Bits source, Bits, Bits, Bits) {
  const unsigned bits = self.type.bits;
  const double value = whole(input(self, source), self.rounding);
  if (std::isnan(value)) {
    return bits == 64 || self.source_type.bits == 64 ? self.type.extend(Bits{1} << (bits - 1)) : 0;
  }
  const int value_bits = static_cast<int>(bits) - self.type.is_signed();
  if (value >= std::ldexp(1.0, value_bits)) return low_bits(value_bits);
  if (value >= 0) return static_cast<Bits>(value);
  if (!self.type.is_signed()) return 0;
  return static_cast<std::int64_t>(std::max(value, -std::ldexp(1.0, value_bits)));
}

Bits integer_to_float(Self self, Bits source, Bits, Bits, Bits) {
  const long double value = self.source_type.is_signed()
                                ? static_cast<long double>(static_cast<std::int64_t>(source))
                                : static_cast<long double>(source);
  return rounded(self.type, value, self.rounding);
}

// The mode is set to round to a whole number.
Bits float_to_float(Self self, Bits first, Bits second, Bits, Bits) {
  const auto convert = [&](Bits source) {
    const double value = input(self, source);
    return output(self, self.mode != 0 ? whole(value, self.rounding) : value);
  };
  return self.type.is_pair ? convert(first) << 16 | convert(second) : convert(first);
}

}  // namespace

Function float_function(Opcode& opcode, Instruction& instruction) {
  instruction.flushes = opcode.take("ftz");
  if (opcode.name == "setp") {
    const auto relation = opcode.take_one_of({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                                              "ltu", "equ", "leu", "gtu", "neu", "geu"});
    instruction.mode = relation.value_or(0) + 1;
    return relation ? compare : nullptr;
  }
  instruction.saturates = opcode.take("sat");
  instruction.mode = opcode.take("NaN") || opcode.take("approx");
  opcode.take_one_of({"rn", "full"});
  return function_named(functions, opcode.name);
}

Function conversion(Opcode& opcode, Instruction& instruction) {
  instruction.action = Action::compute;
  if (opcode.types.size() != 2) return nullptr;
  const bool from_float = instruction.source_type.is_float();
  if (!from_float && !instruction.type.is_float()) {
    return [](Self self, Bits a, Bits, Bits, Bits) { return self.type.extend(a); };
  }
  const auto rounding = opcode.take_one_of({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"});
  instruction.rounding = static_cast<Rounding>(rounding.value_or(0) % 4);
  instruction.mode = rounding.value_or(0) / 4;
  instruction.flushes = opcode.take("ftz");
  instruction.saturates = opcode.take("sat");
  if (!from_float) return rounding ? integer_to_float : nullptr;
  if (instruction.type.is_float()) return float_to_float;
  return instruction.mode != 0 ? float_to_integer : nullptr;
}

}  // namespace crosswarp::simulator
