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
