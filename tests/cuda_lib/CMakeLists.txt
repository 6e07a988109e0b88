crosswarp_test(cuda_lib
  atomics_test.cpp
  cooperation_test.cpp
  integer_test.cpp
  maths_test.cpp
  rounding_test.cpp)
crosswarp_conformance(cuda_lib)
