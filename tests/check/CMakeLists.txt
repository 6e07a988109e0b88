crosswarp_test(check stopping_test.cpp)
