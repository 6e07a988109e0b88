crosswarp_test(cuda errors_test.cpp files_test.cpp language_test.cpp)
crosswarp_conformance(cuda)
