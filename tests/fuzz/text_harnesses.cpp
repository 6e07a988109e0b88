// Users' text: printf's formats, and the expressions of array operations.
#include <array>
#include <bit>
#include <cstdio>
#include <cstring>

#include "core/print_format.hpp"
#include "fuzz/harness.hpp"
#include "ops/formula/formula.hpp"
#include "runtime/messages/print_text.hpp"

namespace crosswarp::fuzz {
namespace {

using Type = SentArgument::Type;

constexpr const char* string_argument = "some %s text";

Inputs format_seeds() {
  using namespace std::string_literals;
  return {"%d %5i|%-+ #08.3hhx %llu %zo %c 100%%\n\0\1\2\3\4\5\6\7\377"s,
          "%f %10.2e %Lg %#a %lG\0\0\0\0\0\0\0\360\177\1\2\3\4\5\6\360\77"s,
          "%*.*d %-*s %.3s %p %20p\0\6\0\0\0\0\0\0\0\2"s};
}

Type type_for(const FormatPiece& piece) {
  if (piece.letter == 's') return Type::constant_text;
  if (piece.letter == 'p') return Type::pointer;
  if (!piece.is_integer()) return Type::real;
  return piece.is_long() ? Type::int64 : Type::int32;
}

// The conversion as the user wrote it, carried out by the C library.
std::string printed_by_c(const FormatPiece& piece, const std::uint64_t* words) {
  const auto print = [&](auto value) {
    const std::string format(piece.written);
    const auto with = [&](auto... arguments) {
      std::string text(std::snprintf(nullptr, 0, format.c_str(), arguments...), '\0');
      std::snprintf(text.data(), text.size() + 1, format.c_str(), arguments...);
      return text;
    };
    if (piece.arguments() == 1) return with(value);
    if (piece.arguments() == 2) return with(int(words[0]), value);
    return with(int(words[0]), int(words[1]), value);
  };
  const std::uint64_t word = words[piece.arguments() - 1];
  if (piece.letter == 's') return print(word == 0 ? "(null)" : string_argument);
  if (type_for(piece) == Type::real) return print(std::bit_cast<double>(word));
  return piece.is_long() ? print(word) : print(static_cast<unsigned>(word));
}

// A format, a NUL, and the bytes of the arguments.
void parse_print_format(std::string_view input) {
  MessageSite site{.text = std::string(input.substr(0, input.find('\0')))};
  input.remove_prefix(std::min(site.text.size() + 1, input.size()));
  const Format format = parse_format(site.text);
  for (const FormatPiece& piece : format.pieces) {
    site.arguments.resize(site.arguments.size() + piece.arguments());
    if (piece.letter != 0)
      site.arguments.back() = {.type = type_for(piece), .text = string_argument};
  }
  std::vector<std::uint64_t> words(site.arguments.size() + 1);
  input.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof words[0]);
  const std::string printed = printed_text("k", site, words.data(), "");

  std::string expected;
  const std::uint64_t* next = words.data();
  for (const FormatPiece& piece : format.pieces) {
    // A kernel has no long double, and C leaves the text of a pointer open.
    if (piece.length == "L" || piece.letter == 'p') return;
    expected += piece.text;
    if (piece.letter != 0) expected += printed_by_c(piece, next);
    next += piece.arguments();
  }
  require(printed == expected, "a kernel prints what C prints");
}

Inputs expression_seeds() {
  using namespace std::string_literals;
  return {"\0a * 2.5e-3f + max(b, n) / (c > 0 ? -x : !z.real) // comment"s,
          "\0T t = static_cast<int>(a) << 0x1'fu; if (t & 1) { return metal::abs(t); } return b;"s,
          "\1#define F(v) (v + 1)\nfor (int k = 0; k < n; ++k) { out += F(a); } /* ; */"s,
          "\0auto v = float2{a, b}; const uint w[2] = {1, sizeof(long)}; (half)v.x + w[c % 2]"s,
          "\2a(i - 1, j + n) + b[j + 2] * a.shape[0] - a(0, 3 - n + j)"s,
          "\3out = select(a(i, j), b(int(x) + i), c && 'c' != \"s\"[0]);"s};
}

void parse_expression(std::string_view input) {
  static const std::vector<Operand> operands{{"a", Array::zeros({4, 5}, Dtype::float16)},
                                             {"b", Array::zeros({5}, Dtype::int8)},
                                             {"c", Array::zeros({5}, Dtype::uint64)},
                                             {"z", Array::zeros({5}, Dtype::complex64)},
                                             {"n", Scalar(3)},
                                             {"x", Scalar(0.5)}};
  static const std::vector<std::string> indices{"i", "j"};
  const std::size_t choice = take_choice(input, 4);
  ops::Request request{.operation = "map", .text = input, .operands = operands};
  if (choice % 2 == 1) request.out = Dtype::int32;
  if (choice >= 2) request.indices = indices;
  const std::shared_ptr<const ops::Formula> formula = ops::formula_for(request);
  require(formula->result <= Dtype::complex64, "the result has a dtype");

  ops::Interior interior({4, 5});
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (const std::optional<ops::Stencil>& stencil = formula->inputs.at(i).stencil) {
      interior.keep_inside(*stencil, std::get<Array>(operands[i].value).shape(), operands);
    }
  }
  require(interior.low[0] >= 0 && interior.high[0] <= 4 && interior.low[1] >= 0 &&
              interior.high[1] <= 5,
          "the interior is inside the result");
}

}  // namespace

const Harness format_harness{"format", format_seeds, parse_print_format};
const Harness expression_harness{"expression", expression_seeds, parse_expression};

}  // namespace crosswarp::fuzz
