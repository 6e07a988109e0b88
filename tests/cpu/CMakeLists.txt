crosswarp_test(cpu
  addressing_test.cpp arithmetic_test.cpp code_shape_test.cpp cooperation_test.cpp
  guards_test.cpp positions_test.cpp refusal_test.cpp scattered_access_test.cpp)
crosswarp_conformance(cpu)
add_subdirectory(random)
