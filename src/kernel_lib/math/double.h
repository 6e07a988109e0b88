// Adds `double` overloads to math.h's functions. Unsuffixed literals must be doubles here.
#pragma once

#include "math/math.h"

#pragma float_control(precise, on, push)
#pragma clang fp contract(off)

#include "math/double/elementary.h"
#include "math/double/exact.h"
#include "math/double/trigonometric.h"

#pragma float_control(pop)
