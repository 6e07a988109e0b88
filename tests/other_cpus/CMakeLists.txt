# A second compiler library, for the CPU that CROSSWARP_TEST_CPU names. A program uses it when its
# folder, which has a copy of the runtime, is on LD_LIBRARY_PATH.
set(folder ${PROJECT_BINARY_DIR}/tests/other-cpus)
llvm_map_components_to_libnames(back_ends
  AArch64CodeGen AArch64Desc AArch64Info X86CodeGen X86Desc X86Info)
get_target_property(libraries crosswarp_compiler LINK_LIBRARIES)
get_target_property(options crosswarp_compiler LINK_OPTIONS)

add_library(other_cpus_compiler SHARED named_processor.cpp)
target_link_libraries(other_cpus_compiler PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:crosswarp_compiler>,EXCLUDE,host_processor>" ${libraries} ${back_ends})
target_link_options(other_cpus_compiler PRIVATE ${options})
set_target_properties(other_cpus_compiler PROPERTIES
  OUTPUT_NAME crosswarp-compiler LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(other_cpus_compiler crosswarp_compiler)

add_custom_command(OUTPUT ${folder}/libcrosswarp.so
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:crosswarp> ${folder} DEPENDS crosswarp)
add_custom_target(crosswarp_other_cpus ALL DEPENDS other_cpus_compiler ${folder}/libcrosswarp.so)

# For emulate_aarch64.py, which takes the second one's compile command and builds it for AArch64.
add_executable(compile_once EXCLUDE_FROM_ALL compile_once.cpp)
add_library(remote_compiler OBJECT EXCLUDE_FROM_ALL remote_compiler.cpp)
foreach(target compile_once remote_compiler)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE crosswarp_core)
endforeach()
target_link_libraries(compile_once PRIVATE other_cpus_compiler
  "$<FILTER:$<TARGET_OBJECTS:crosswarp>,INCLUDE,/(source_records|container|digest)[.]>")
add_dependencies(compile_once crosswarp)
set_target_properties(compile_once PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
