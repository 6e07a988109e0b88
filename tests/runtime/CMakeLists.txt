add_executable(runtime_probe probe.cpp)
target_link_libraries(runtime_probe PRIVATE crosswarp)
set_target_properties(runtime_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

crosswarp_test(runtime
  arguments_test.cpp array_test.cpp body_kernel_test.cpp cache_test.cpp launch_test.cpp
  threads_test.cpp)
target_compile_definitions(runtime_test PRIVATE PROBE_PATH="$<TARGET_FILE:runtime_probe>"
  RUNTIME_PATH="$<TARGET_FILE:crosswarp>" COMPILER_PATH="$<TARGET_FILE:crosswarp_compiler>")
target_link_libraries(runtime_test PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(runtime_test runtime_probe)
crosswarp_conformance(runtime)

# What the public API cannot show is tested on the library's own objects.
crosswarp_test(runtime_parts parts_test.cpp $<TARGET_OBJECTS:crosswarp>)
target_link_libraries(runtime_parts_test PRIVATE crosswarp_core crosswarp_print_format Threads::Threads ${CMAKE_DL_LIBS})
