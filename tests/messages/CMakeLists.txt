crosswarp_test(messages print_test.cpp)
crosswarp_conformance(messages)
