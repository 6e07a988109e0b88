# One worker program for each contender. A peer whose libraries are absent is left out, and the
# benchmark names it as missing.
find_package(OpenMP COMPONENTS CXX)
find_path(OPENCL_INCLUDE_DIR CL/cl.h)
find_library(OPENCL_LIBRARY OpenCL)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_custom_target(crosswarp_bench)
add_dependencies(crosswarp_bench crosswarp_cli)
if(TARGET crosswarp_python)
  add_dependencies(crosswarp_bench crosswarp_python)
endif()

add_library(bench_worker STATIC workers/worker.cpp)
target_include_directories(bench_worker PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_worker PRIVATE nlohmann_json::nlohmann_json)

function(add_bench_worker name)
  add_executable(${name}_worker workers/${name}.cpp ${ARGN})
  target_link_libraries(${name}_worker PRIVATE bench_worker)
  add_dependencies(crosswarp_bench ${name}_worker)
endfunction()

add_bench_worker(crosswarp)
target_link_libraries(crosswarp_worker PRIVATE crosswarp)

add_bench_worker(libvips)
add_dependencies(crosswarp_bench crosswarp_cli)
target_include_directories(libvips_worker PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(libvips_worker PRIVATE ${CMAKE_DL_LIBS})

if(OPENCL_INCLUDE_DIR AND OPENCL_LIBRARY)
  add_bench_worker(opencl)
  target_include_directories(opencl_worker SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
  target_link_libraries(opencl_worker PRIVATE ${OPENCL_LIBRARY})
endif()

if(OpenMP_CXX_FOUND)
  # Compilers otherwise use half of an AVX-512 register.
  set(for_this_cpu -O3 -march=native)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND for_this_cpu -mprefer-vector-width=512)
  endif()
  file(GLOB hand_sources CONFIGURE_DEPENDS workloads/*/by_hand.cpp)
  add_bench_worker(by_hand ${hand_sources})
  target_link_libraries(by_hand_worker PRIVATE OpenMP::OpenMP_CXX)
  # As in our default maths mode: IEEE results and no errno.
  target_compile_options(by_hand_worker PRIVATE ${for_this_cpu} -fno-math-errno)

  add_library(c_loops MODULE workloads/indexed/c_loops.cpp workloads/mlx_lm/c_loops.cpp)
  target_include_directories(c_loops PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(c_loops PRIVATE OpenMP::OpenMP_CXX)
  target_compile_options(c_loops PRIVATE ${for_this_cpu})
  set_target_properties(c_loops PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  add_dependencies(crosswarp_bench c_loops)
endif()
