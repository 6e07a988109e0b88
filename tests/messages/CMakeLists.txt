crosswarp_test(messages failure_test.cpp launch_test.cpp occupancy_test.cpp print_test.cpp)
crosswarp_conformance(messages)
