// What the command reads: .npy files, and the values of parameters and options.
#include <fmt/core.h>

#include <filesystem>

#include "cli/generators.hpp"
#include "cli/numbers.hpp"
#include "cli/value.hpp"
#include "fuzz/harness.hpp"

namespace crosswarp::fuzz {
namespace {

using namespace cli;

constexpr std::int64_t variable_elements = 8;

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> all = [] {
    std::vector<Parameter> list;
    for (const ParameterKind kind : {ParameterKind::array, ParameterKind::value}) {
      for (int code = 0; code <= static_cast<int>(Dtype::complex64); ++code) {
        const auto dtype = static_cast<Dtype>(code);
        list.push_back({"x", "T", kind, dtype, 1, size_of(dtype)});
      }
      list.push_back({"x", "float2", kind, Dtype::float32, 2, 8});
      list.push_back({"x", "half2", kind, Dtype::float16, 2, 4});
      list.push_back({"x", "float3", kind, Dtype::float32, 3, 16});
      list.push_back({"x", "packed_short3", kind, Dtype::int16, 3, 6});
      list.push_back({"x", "half3x3", kind, Dtype::float16, 9, 24});
      list.push_back({"x", "Struct", kind, std::nullopt, 1, 12});
      list.push_back({"x", "void", kind, std::nullopt, 1, 1});
    }
    return list;
  }();
  return all;
}

std::string choosing(std::string_view type, std::string_view rest) {
  const auto found = std::ranges::find(parameters(), type, &Parameter::type);
  return static_cast<char>(found - parameters().begin()) + std::string(rest);
}

std::string choosing(Dtype dtype, std::string_view rest) {
  return static_cast<char>(dtype) + std::string(rest);
}

std::string_view bytes_of(const Array& array) {
  return {static_cast<const char*>(array.data()), array.nbytes()};
}

std::string path_of(const platform::File& file) {
  return fmt::format("/dev/fd/{}", file.descriptor());
}

void check_saves(const NpyArray& array) {
  const NpyArray read = without_refusal([&] {
    const std::string saved = npy_preamble(array).append(bytes_of(array.components));
    return read_npy(path_of(temporary_file(saved)));
  });
  require(read.shape == array.shape && read.type.item_bytes == array.type.item_bytes &&
              bytes_of(read.components) == bytes_of(array.components),
          "a saved array reads back the same");
}

// As an argument, and then as the start of a module's variable.
void use(const Parameter& parameter, Value& given) {
  require(given.memory().nbytes() % parameter.element_bytes == 0, "a value has whole elements");
  check_saves(given.to_npy());
  if (parameter.kind != ParameterKind::array) return;
  const Dtype dtype = parameter.dtype.value_or(Dtype::uint8);
  Shape shape{variable_elements};
  if (parameter.element_bytes > size_of(dtype)) {
    shape.push_back(static_cast<std::int64_t>(parameter.element_bytes / size_of(dtype)));
  }
  // A variable's columns of three are an axis of their own.
  if (parameter.components == 9) shape = {variable_elements, 3, 4};
  Value variable = Value::of_variable(parameter, Array::zeros(shape, dtype));
  variable.assign(given);
  check_saves(variable.to_npy());
}

std::string npy_file(int version, std::string_view descr, std::string_view shape, bool is_fortran,
                     std::size_t bytes) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': ({}), }}\n",
                                         descr, is_fortran ? "True" : "False", shape);
  std::string file = "\x93NUMPY";
  file += {static_cast<char>(version), '\0', static_cast<char>(header.size())};
  return file.append(version == 1 ? 1 : 3, '\0') + header + std::string(bytes, '\0');
}

Inputs npy_seeds() {
  const char* record = "[('a', '<f4'), (('t', 'b'), [('c', '|u1', (2, 2))]), ('', '|V4')]";
  return {choosing(Dtype::float32, npy_file(1, "'<f4'", "2, 3", true, 24)),
          choosing(Dtype::int8, npy_file(2, "'>i8'", "2L,", false, 16)),
          choosing(Dtype::bool_, npy_file(3, "'|b1'", "", false, 1)),
          choosing(Dtype::bfloat16, npy_file(1, "'|V2'", "0, 3", false, 0)),
          choosing("half2", npy_file(1, "'<c16'", "1,", false, 16)),
          choosing("float3", npy_file(1, "'<f2'", "2, 4", false, 16)),
          choosing("Struct", npy_file(1, record, "1, 2", true, 24)),
          choosing("void", npy_file(1, "[('a', '<u2')]", "1,", false, 2))};
}

void parse_npy(std::string_view input) {
  const Parameter& parameter = parameters()[take_choice(input, parameters().size())];
  check_saves(read_npy(path_of(temporary_file(input))));
  Value given(parameter, path_of(temporary_file(input)), Language::cuda);
  use(parameter, given);
}

Inputs value_seeds() {
  return {choosing(Dtype::float32, "[1.5, -0, inf, nan, 1e-45f, 0x1p3,]"),
          choosing(Dtype::int64, "-9223372036854775808,0x7f,+3"),
          choosing(Dtype::uint64, "18446744073709551615"),
          choosing(Dtype::bool_, "true,False,1"),
          choosing(Dtype::float16, "65504,6e-8"),
          choosing(Dtype::bfloat16, "iota:7"),
          choosing(Dtype::complex64, "1,2"),
          choosing(Dtype::uint8, "random:5"),
          choosing(Dtype::int32, "4,2,1"),
          choosing("half3x3", "random:2"),
          choosing("Struct", "zeros:1e0")};
}

// Such a text would make the parser open a file that is not the harness's, or fill the memory.
bool is_out_of_bounds(std::string_view text) {
  std::error_code ignored;
  if (text.find('/') != text.npos || std::filesystem::exists(text, ignored)) return true;
  const std::optional<Generator> generator = parse_generator(text);
  return generator && generator->elements > 1000 && generator->elements < 1LL << 50;
}

void parse_value(std::string_view input) {
  const Parameter& parameter = parameters()[take_choice(input, parameters().size())];
  const std::string_view text = input.substr(0, input.find('\0'));
  if (is_out_of_bounds(trimmed(text))) throw Error("passed over");
  Harness{"size", nullptr,
          [](std::string_view size) {
            const auto [x, y, z] = parse_size("--groups", size);
            require(x >= 0 && y >= 0 && z >= 0, "a size is not negative");
          }}
      .accepts(text);

  Value given(parameter, text, Language::metal);
  const Array numbers = given.numbers();
  const std::string printed = "[" + list_text(numbers) + "]";
  const Array again = without_refusal([&] { return parse_list(printed, numbers.dtype()); });
  require("[" + list_text(again) + "]" == printed, "what is printed reads back the same");
  use(parameter, given);
}

}  // namespace

const Harness npy_harness{"npy", npy_seeds, parse_npy};
const Harness value_harness{"value", value_seeds, parse_value};

}  // namespace crosswarp::fuzz
