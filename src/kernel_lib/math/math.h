// Float maths for every kernel language: scalar code that widens with the kernel, so it has selects
// for branches and no tables. scripts/fit_polynomials.py derives the coefficients.
//
// Include this file and not its parts: they count on every rounding happening as written, whatever
// the kernel's maths mode.
#pragma once

#pragma float_control(precise, on, push)
#pragma clang fp contract(off)

#include "math/exact.h"
#include "math/exponential.h"
#include "math/hyperbolic.h"
#include "math/inverse_trigonometric.h"
#include "math/logarithm.h"
#include "math/power.h"
#include "math/trigonometric.h"

#pragma float_control(pop)
