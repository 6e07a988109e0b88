// What CuPy's raw kernels include for complex arrays.
#pragma once

#include <thrust/complex.h>

using thrust::complex;
