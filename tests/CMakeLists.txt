# crosswarp_test(NAME SOURCES...) makes the program NAME_test, which CTest runs as one test.
function(crosswarp_test name)
  add_executable(${name}_test ${ARGN})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_test PRIVATE CROSSWARP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name}_test PRIVATE -O1)
  target_link_libraries(${name}_test PRIVATE crosswarp fmt::fmt GTest::gmock GTest::gtest_main)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 900 ENVIRONMENT CROSSWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
endfunction()
add_subdirectory(runtime)

add_subdirectory(mlxc)
add_subdirectory(cpu)
add_subdirectory(kernel_lib)
add_subdirectory(metal)
