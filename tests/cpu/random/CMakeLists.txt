add_library(crosswarp_random_kernels OBJECT
  cooperation.cpp elements.cpp expressions.cpp random_kernel.cpp reads.cpp reference.cpp run.cpp
  statements.cpp writes.cpp)
target_link_libraries(crosswarp_random_kernels PUBLIC crosswarp crosswarp_test_settings)
crosswarp_precompile(crosswarp_random_kernels standard)

crosswarp_test(random_kernels random_kernels_test.cpp)
target_link_libraries(random_kernels_test PRIVATE crosswarp_random_kernels)
crosswarp_conformance(random_kernels)

add_executable(random_campaign campaign.cpp)
target_compile_definitions(random_campaign PRIVATE BUILT_FROM="${PROJECT_SOURCE_DIR}")
target_link_libraries(random_campaign PRIVATE crosswarp_random_kernels)
set_target_properties(random_campaign PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
