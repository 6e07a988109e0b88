// The rest of C's maths, and the normal distribution, for both float and double.
#pragma once

#include "math/double.h"

#pragma float_control(precise, on, push)
#pragma clang fp contract(off)

#include "math/special/directed_rounding.h"
#include "math/special/error_function.h"
#include "math/special/gamma.h"
#include "math/special/remainder.h"
#include "math/special/roots.h"

#pragma float_control(pop)
