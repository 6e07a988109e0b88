crosswarp_test(metal errors_test.cpp files_test.cpp language_test.cpp types_test.cpp)
crosswarp_conformance(metal)

crosswarp_test(strict strict_test.cpp)

crosswarp_test(containment containment_test.cpp)
target_link_libraries(containment_test PRIVATE crosswarp_containment)
