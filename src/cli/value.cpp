#include "cli/value.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "cli/conversion.hpp"
#include "cli/errors.hpp"
#include "cli/generators.hpp"
#include "cli/numbers.hpp"

namespace crosswarp::cli {
namespace {

using Kind = NpyType::Kind;

// A complex number is handled as its two parts, and a struct as its bytes.
Dtype component_dtype(const Parameter& parameter) {
  return parameter.dtype == Dtype::complex64 ? Dtype::float32
                                             : parameter.dtype.value_or(Dtype::uint8);
}

std::int64_t stored_components(const Parameter& parameter) {
  return static_cast<std::int64_t>(parameter.element_bytes / size_of(component_dtype(parameter)));
}

std::int64_t given_components(const Parameter& parameter) {
  if (!parameter.dtype) return stored_components(parameter);
  return std::int64_t{parameter.components} * (parameter.dtype == Dtype::complex64 ? 2 : 1);
}

// Vectors of three, and matrices with three rows, keep room for a fourth.
bool has_padding(const Parameter& parameter) {
  return 4 * given_components(parameter) == 3 * stored_components(parameter);
}

bool is_given_padded(const Parameter& parameter, const Shape& shape) {
  return has_padding(parameter) && shape.size() > 1 && shape.back() == 4;
}

Array restride_triples(const Array& source, std::int64_t from, std::int64_t to) {
  const std::int64_t triples = source.size() / from;
  Array target = Array::zeros({triples * to}, source.dtype());
  const std::size_t bytes = size_of(source.dtype());
  auto* out = static_cast<char*>(target.data());
  const auto* in = static_cast<const char*>(source.data());
  for (std::int64_t i = 0; i < triples; ++i)
    std::memcpy(out + i * to * bytes, in + i * from * bytes, 3 * bytes);
  return target;
}

Array reinterpreted(const Array& array, Dtype dtype) {
  return Array::view(array.data(), {static_cast<std::int64_t>(array.nbytes() / size_of(dtype))},
                     dtype, {.owner = std::make_shared<Array>(array)});
}

NpyArray shaped_as_elements(const Parameter& parameter, const Array& numbers) {
  const std::int64_t components = std::max<std::int64_t>(given_components(parameter), 1);
  Shape shape;
  if (parameter.kind == ParameterKind::array) shape.push_back(numbers.size() / components);
  if (components > 1) shape.push_back(components);
  return {NpyType::real(numbers.dtype()), shape, numbers};
}

void check_usable_as_bytes(const Parameter& parameter, const NpyType& type, Language language) {
  if (type.component == Dtype::float64 && language == Language::metal) {
    refuse(
        "the file holds float64, which Metal lacks, and this type does not say what to convert it "
        "to; save it in the dtype that the kernel reads");
  }
  const auto expected = static_cast<std::int64_t>(parameter.element_bytes);
  if (type.kind != Kind::record || expected == 1 || type.item_bytes == expected) return;
  refuse("the file's records have {} bytes, but the struct has {}; make the dtype with align=True",
         type.item_bytes, expected);
}

NpyArray from_file(const Parameter& parameter, const std::string& path, Language language) {
  NpyArray file = read_npy(path);
  if (!parameter.dtype) {
    check_usable_as_bytes(parameter, file.type, language);
    return file;
  }
  const Dtype dtype = component_dtype(parameter);
  if (file.type.kind == Kind::bytes && file.type.item_bytes == 2 && dtype == Dtype::bfloat16) {
    // NumPy has no bfloat16, so MLX and ml_dtypes save it as two raw bytes.
    return {NpyType::real(dtype), file.shape, reinterpreted(file.components, dtype)};
  }
  if (file.type.kind == Kind::record || file.type.kind == Kind::bytes) {
    refuse("the file holds records or raw bytes, but expected {} numbers",
           name_of(*parameter.dtype));
  }
  const bool is_complex = file.type.kind == Kind::complex;
  if (is_complex && given_components(parameter) != 2) {
    refuse(
        "the file holds complex numbers, which only a type with 2 components takes; save the real "
        "part");
  }

  const Converted converted = convert(file.components, dtype);
  if (file.type.component != dtype) {
    note_conversion(fmt::format("'{}' from {}", path, name_of(file.type.component)), converted);
  }
  if (is_complex && dtype == Dtype::float32)
    return {{Kind::complex, dtype, 8}, file.shape, converted.array};
  if (is_complex) file.shape.push_back(2);
  return {NpyType::real(dtype), file.shape, converted.array};
}

// A name without .npy is a file only if it exists and cannot be a number: /dev/stdin is one.
bool names_a_file(std::string_view text) {
  std::error_code ignored;
  return text.ends_with(".npy") ||
         (text.find_first_not_of("0123456789+-.,eE") != std::string_view::npos && text != "true" &&
          text != "false" && std::filesystem::exists(text, ignored));
}

NpyArray read_value(const Parameter& parameter, std::string_view text, Language language) {
  if (names_a_file(text)) return from_file(parameter, std::string(text), language);
  const std::optional<Generator> generator = parse_generator(text);
  if (!parameter.dtype && !(generator && generator->kind == Generator::Kind::zeros)) {
    refuse("this type is not made of one kind of number; give it a .npy file, or zeros:N");
  }
  const Dtype dtype = component_dtype(parameter);
  if (generator)
    return shaped_as_elements(
        parameter, generate(*generator, given_components(parameter), dtype, parameter.name));
  try {
    return shaped_as_elements(parameter, parse_list(text, dtype));
  } catch (const LaunchError& error) {
    refuse(
        "{}\n  hint: a value is a number, a list such as 1,10,100, a .npy file, zeros:N, iota:N or "
        "random:N",
        error.what());
  }
}

void check_count(const Parameter& parameter, const NpyArray& given, bool padded) {
  const std::int64_t count = parameter.dtype ? given.components.size()
                                             : static_cast<std::int64_t>(given.components.nbytes());
  const std::int64_t each = padded ? stored_components(parameter) : given_components(parameter);
  const std::string_view noun = parameter.dtype ? "number" : "byte";
  if (parameter.kind == ParameterKind::value && count != each) {
    refuse("expected {}, but got {}", counted(each, noun), count);
  }
  if (each != 0 && count % each != 0)
    refuse("expected {} for each element, but got {} in all", counted(each, noun), count);
}

}  // namespace

Value::Value(const Parameter& parameter, std::string_view text, Language language)
    : Value(parameter, read_value(parameter, trimmed(text), language)) {}

Value Value::of_variable(const Parameter& parameter, const Array& variable) {
  const Dtype dtype = component_dtype(parameter);
  const NpyType type =
      parameter.dtype == Dtype::complex64 ? NpyType{Kind::complex, dtype, 8} : NpyType::real(dtype);
  return {parameter, NpyArray{type, variable.shape(), reinterpreted(variable, dtype)}};
}

void Value::assign(const Value& other) {
  const std::size_t bytes = other.memory_.nbytes();
  if (bytes > memory_.nbytes()) {
    refuse("the variable has {}, but got {}",
           counted(memory_.nbytes() / parameter_.element_bytes, "element"),
           bytes / parameter_.element_bytes);
  }
  std::copy_n(static_cast<const char*>(other.memory_.data()), bytes,
              static_cast<char*>(memory_.data()));
  if (other.type_.kind != Kind::record) return;
  type_ = other.type_;
  shape_ = {static_cast<std::int64_t>(memory_.nbytes()) / type_.item_bytes};
}

Value::Value(const Parameter& parameter, const NpyArray& given)
    : parameter_(parameter),
      type_(given.type),
      shape_(given.shape),
      given_padded_(is_given_padded(parameter, given.shape)),
      memory_(given.components) {
  check_count(parameter, given, given_padded_);
  if (has_padding(parameter) && !given_padded_) memory_ = restride_triples(memory_, 3, 4);
  if (parameter.dtype) memory_ = reinterpreted(memory_, *parameter.dtype);
}

Array Value::numbers() const {
  const Array stored = reinterpreted(memory_, type_.component);
  return has_padding(parameter_) ? restride_triples(stored, 4, 3) : stored;
}

NpyArray Value::to_npy() const {
  const Array components = given_padded_ ? memory_ : numbers();
  if (type_.component != Dtype::bfloat16) return {type_, shape_, components};
  return {NpyType::real(Dtype::float32), shape_, components.astype(Dtype::float32)};
}

}  // namespace crosswarp::cli
