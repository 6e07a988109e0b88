crosswarp_test(operations operations_test.cpp)
