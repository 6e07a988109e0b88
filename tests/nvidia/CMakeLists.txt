add_subdirectory(simulator)

# Programs find it in place of NVIDIA's driver if LD_LIBRARY_PATH has its folder.
set(stand_in_folder ${PROJECT_BINARY_DIR}/tests/stand-in)
add_library(crosswarp_stand_in SHARED
  stand_in/contexts.cpp stand_in/kernels.cpp stand_in/machine.cpp stand_in/memory.cpp)
target_include_directories(crosswarp_stand_in PUBLIC ${PROJECT_SOURCE_DIR}/src PRIVATE ..)
target_link_libraries(crosswarp_stand_in PRIVATE crosswarp_ptx_simulator Threads::Threads)
set_target_properties(crosswarp_stand_in PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_in_folder})

# These hold on any card.
crosswarp_test(card card_test.cpp guards_test.cpp)
crosswarp_conformance(card)
set_tests_properties(card PROPERTIES ENVIRONMENT_MODIFICATION
  "CROSSWARP_DEVICE=set:cuda;LD_LIBRARY_PATH=path_list_prepend:${stand_in_folder}")
add_dependencies(card_test crosswarp_stand_in)

crosswarp_test(driver driver_test.cpp toolkit_test.cpp)
target_link_libraries(driver_test PRIVATE crosswarp_stand_in)
target_link_options(driver_test PRIVATE ${crosswarp_link_inherit_run_path})
find_path(CUDA_HEADERS cuda_occupancy.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES include
  PATHS /usr/local/cuda)
if(CUDA_HEADERS)
  target_include_directories(driver_test SYSTEM PRIVATE ${CUDA_HEADERS})
endif()

# The runtime asks for the driver by its name on Linux.
set_tests_properties(card driver PROPERTIES DISABLED "${APPLE}")
