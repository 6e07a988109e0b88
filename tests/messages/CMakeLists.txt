crosswarp_test(messages print_test.cpp)
