// The one part of Thrust that kernels can use.
#pragma once

#include <cuComplex.h>

#include <cuda/std/complex>

namespace thrust {
using ::std::abs, ::std::arg, ::std::complex, ::std::conj, ::std::cos, ::std::cosh, ::std::exp,
    ::std::log, ::std::norm, ::std::polar, ::std::pow, ::std::sin, ::std::sinh, ::std::sqrt;
}
