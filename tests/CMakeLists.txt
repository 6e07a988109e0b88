add_library(crosswarp_test_settings INTERFACE)
target_include_directories(crosswarp_test_settings INTERFACE ${PROJECT_SOURCE_DIR}/tests)
if(NOT CROSSWARP_SANITIZE)
  target_compile_options(crosswarp_test_settings INTERFACE -O1)
endif()
target_link_libraries(crosswarp_test_settings INTERFACE crosswarp_fmt GTest::gmock)

add_executable(crosswarp_test_headers support/nothing.cpp)
target_link_libraries(crosswarp_test_headers PRIVATE crosswarp_test_settings GTest::gtest_main)
set_target_properties(crosswarp_test_headers PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
crosswarp_precompile(crosswarp_test_headers standard tests)

# crosswarp_test(NAME SOURCES...) makes the program NAME_test, which CTest runs as one test.
function(crosswarp_test name)
  add_executable(${name}_test ${ARGN})
  target_precompile_headers(${name}_test REUSE_FROM crosswarp_test_headers)
  target_compile_definitions(${name}_test PRIVATE
    CROSSWARP_SOURCE_DIR="$<IF:$<BOOL:$<TARGET_PROPERTY:CONFORMANCE>>,.,${PROJECT_SOURCE_DIR}>")
  target_link_libraries(${name}_test PRIVATE crosswarp crosswarp_test_settings GTest::gtest_main)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  # GPUs are hidden, so that the best device is the CPU on any machine.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "CROSSWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache;CUDA_VISIBLE_DEVICES=;CROSSWARP_METAL=0")
endfunction()

add_library(crosswarp_conformance OBJECT support/conformance.cpp)
target_compile_definitions(crosswarp_conformance PRIVATE BUILT_FROM="${PROJECT_SOURCE_DIR}")
target_link_libraries(crosswarp_conformance PRIVATE crosswarp crosswarp_test_settings)
add_custom_target(crosswarp_gpu_check)
add_dependencies(crosswarp_gpu_check crosswarp_cli crosswarp_stand_in)
if(TARGET crosswarp_python)
  add_dependencies(crosswarp_gpu_check crosswarp_python)
endif()
file(WRITE ${PROJECT_BINARY_DIR}/tests/conformance.txt "")

# crosswarp_conformance(NAME) runs that test's program on each other device too, where one is
# present, and lists it for ./dev gpu-check.
function(crosswarp_conformance name)
  set_target_properties(${name}_test PROPERTIES CONFORMANCE ON)
  target_link_libraries(${name}_test PRIVATE crosswarp_conformance)
  add_dependencies(crosswarp_gpu_check ${name}_test)
  file(APPEND ${PROJECT_BINARY_DIR}/tests/conformance.txt "${name}_test\n")
  add_test(NAME ${name}_on_cuda COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name}_on_cuda PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
    ENVIRONMENT "CROSSWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache;CROSSWARP_DEVICE=cuda")
endfunction()

add_subdirectory(runtime)

add_subdirectory(mlxc)
add_subdirectory(cpu)
add_subdirectory(kernel_lib)
add_subdirectory(metal)
add_subdirectory(cuda)
add_subdirectory(messages)
add_subdirectory(ops)
add_subdirectory(nvidia)
add_subdirectory(cuda_lib)
add_subdirectory(check)
add_subdirectory(ptx)
add_subdirectory(apple)
add_subdirectory(fuzz)
if(NOT APPLE)
  add_subdirectory(other_cpus)
endif()
