#include "ops/formula/functions.hpp"

namespace crosswarp::ops {
namespace {

constexpr std::string_view special_functions =
    " cbrt erf erfc erfinv expm1 hypot lgamma nextafter tgamma ";

constexpr std::string_view real_functions =
    " acos acosh arccos arccosh arcsin arcsinh arctan arctan2 arctanh asin asinh atan atan2 atanh"
    " copysign cos cosh cospi degrees distance divide exp exp10 exp2 fabs fdim fma fmax fmax3"
    " fmedian3 fmin fmin3 fmod fract length log log10 log1p log2 logaddexp mix normalize pow"
    " powr radians rint rsqrt saturate sigmoid sin sinh sinpi smoothstep sqrt step tan tanh tanpi"
    " true_divide ";

constexpr std::string_view common_functions =
    " absdiff addsat ceil clamp clip clz conj cross ctz dot extract_bits floor floor_divide hadd "
    "ilogb"
    " insert_bits mad24 madhi madsat max max3 maximum median3 min min3 minimum mod mul24 mulhi "
    "popcount"
    " power reverse_bits rhadd rotate round sign square subsat trunc ";

constexpr std::string_view predicates =
    " all any isfinite isinf isnan isnormal isordered isunordered signbit ";

}  // namespace

bool lists(std::string_view list, std::string_view word) {
  if (word.empty()) return false;
  for (std::size_t at = list.find(word, 1); at != list.npos; at = list.find(word, at + 1)) {
    if (list[at - 1] == ' ' && list.substr(at + word.size()).starts_with(' ')) return true;
  }
  return false;
}

bool is_special_function(std::string_view function) { return lists(special_functions, function); }

bool is_function(std::string_view name) {
  return what_it_gives(name) != Gives::common || lists(common_functions, name);
}

Gives what_it_gives(std::string_view function) {
  if (lists(real_functions, function) || is_special_function(function)) return Gives::real;
  if (lists(predicates, function)) return Gives::truth;
  if (lists(" frexp ldexp modf sincos ", function)) return Gives::first;
  if (lists(" abs imag real ", function)) return Gives::magnitude;
  if (function == "where") return Gives::choice;
  return function == "select" ? Gives::selection : Gives::common;
}

}  // namespace crosswarp::ops
