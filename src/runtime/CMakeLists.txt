if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(architecture x86_64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(architecture aarch64)
else()
  message(FATAL_ERROR "Crosswarp runs on x86-64 and AArch64, not on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

# The build id keys the cache, so it covers whatever decides an entry's contents or format.
file(GLOB_RECURSE id_inputs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/include/crosswarp/* ${PROJECT_SOURCE_DIR}/src/compiler/*
  ${PROJECT_SOURCE_DIR}/src/core/* ${PROJECT_SOURCE_DIR}/src/kernel_lib/* bundle/* cache/*)
list(JOIN id_inputs "\n" id_input_lines)
file(CONFIGURE OUTPUT build_id_inputs.txt CONTENT "${id_input_lines}\n")
list(TRANSFORM id_inputs PREPEND ${PROJECT_SOURCE_DIR}/)
get_directory_property(llvm_version DIRECTORY ../compiler DEFINITION LLVM_PACKAGE_VERSION)
add_custom_command(OUTPUT build_id.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DINPUTS=build_id_inputs.txt
          -DSEED=${PROJECT_VERSION}-${llvm_version} -DOUTPUT=build_id.cpp
          -P ${PROJECT_SOURCE_DIR}/src/core/write_build_id.cmake
  DEPENDS ${id_inputs} ${CMAKE_CURRENT_BINARY_DIR}/build_id_inputs.txt
  VERBATIM)
add_library(crosswarp_exported_build_id OBJECT ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
set_target_properties(crosswarp_exported_build_id PROPERTIES CXX_VISIBILITY_PRESET default)
target_link_libraries(crosswarp_exported_build_id PRIVATE crosswarp_core)
target_link_libraries(crosswarp_compiler PRIVATE crosswarp_exported_build_id)

add_library(crosswarp SHARED
  arrays/allocation.cpp arrays/array.cpp arrays/convert.cpp arrays/dtype.cpp arrays/strided.cpp
  arrays/transfer.cpp
  body/body_kernel.cpp body/body_source.cpp body/cuda_body.cpp body/metal_body.cpp body/names.cpp
  bundle/bundle.cpp bundle/container.cpp bundle/precompile.cpp bundle/source_records.cpp
  cache/cache_folder.cpp cache/digest.cpp cache/disk_cache.cpp
  cpu/accumulators.cpp cpu/cpu_device.cpp cpu/faults.cpp cpu/launch_plan.cpp cpu/loaded_image.cpp
  check/barrier_checker.cpp check/block.cpp check/checker.cpp check/describer.cpp check/findings.cpp
  check/group_order.cpp check/launch_history.cpp check/race_checker.cpp check/report_file.cpp
  check/shadow.cpp check/suppressions.cpp check/sweeps.cpp check/warp_checker.cpp check/wording.cpp
  cpu/checked.cpp cpu/host_calls.cpp cpu/kernel_code.cpp cpu/nested.cpp
  cpu/run_groups.cpp cpu/worker_pool.cpp cpu/workspace.cpp
  launch/bound_arguments.cpp launch/find_buffer.cpp launch/group_memory.cpp
  launch/match_arguments.cpp launch/placement.cpp launch/safety.cpp launch/supervisor.cpp launch/sizes.cpp
  messages/child_launch.cpp messages/launch_tree.cpp messages/mailbox.cpp messages/print_text.cpp
  messages/printer.cpp messages/problems.cpp
  platform/${architecture}.cpp platform/cgroup.cpp platform/file.cpp platform/fork_safe_lock.cpp
  platform/posix.cpp platform/${crosswarp_system}.cpp
  compiler_library.cpp device.cpp environment.cpp kernel.cpp module.cpp module_state.cpp
  origin.cpp variables.cpp version.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
add_library(crosswarp::crosswarp ALIAS crosswarp)
add_dependencies(crosswarp crosswarp_compiler)
target_include_directories(crosswarp SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_include_directories(crosswarp PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(crosswarp PUBLIC cxx_std_20)
target_link_libraries(crosswarp
  PRIVATE crosswarp_core crosswarp_older_linux crosswarp_print_format nlohmann_json::nlohmann_json
          Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS CROSSWARP_VERSION="${PROJECT_VERSION}")
# Worker threads run this library's code until the process ends, so it is never unloaded.
target_link_options(crosswarp PRIVATE ${crosswarp_link_stay_loaded} ${crosswarp_link_own_functions})
crosswarp_precompile(crosswarp standard)
if(APPLE)
  # Without the first, a ucontext_t has no room for the registers.
  set_source_files_properties(platform/posix.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_DEFINITIONS "_XOPEN_SOURCE=700;_DARWIN_C_SOURCE"
    COMPILE_OPTIONS -Wno-deprecated-declarations)
endif()

add_subdirectory(cuda)
add_subdirectory(metal)
