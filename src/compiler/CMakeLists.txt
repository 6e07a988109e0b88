include(${PROJECT_SOURCE_DIR}/cmake/FindLlvmAndClang.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)

add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(${crosswarp_link_drop_unused})

add_subdirectory(containment)
add_subdirectory(ir)
add_subdirectory(cpu)
add_subdirectory(ptx)
add_subdirectory(front)
add_subdirectory(translate)

file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernel_lib/*)

# The standard headers are precompiled by the build, so that even a first run need not parse them.
crosswarp_embed(${CMAKE_CURRENT_BINARY_DIR}/headers.cpp ${kernel_headers})
add_executable(crosswarp_precompile precompile.cpp ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
target_link_libraries(crosswarp_precompile PRIVATE crosswarp_front crosswarp_ir)
set_target_properties(crosswarp_precompile PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(precompiled metal_safe.pch metal_fast.pch cuda_safe.pch cuda_fast.pch)
list(TRANSFORM precompiled PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(OUTPUT ${precompiled}
  COMMAND crosswarp_precompile ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS crosswarp_precompile
  COMMENT "Precompiling the Metal and CUDA headers")
file(GLOB translator_library CONFIGURE_DEPENDS translate/library/*.metal translate/library/*.txt)
crosswarp_embed(${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp
  ${kernel_headers} ${precompiled} ${translator_library})

add_library(crosswarp_compiler SHARED
  compiler.cpp cpu/host_processor.cpp ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(crosswarp_compiler PRIVATE
  crosswarp_containment crosswarp_cpu crosswarp_ir crosswarp_front crosswarp_older_linux
  crosswarp_ptx crosswarp_translate)
target_link_options(crosswarp_compiler PRIVATE ${crosswarp_link_stay_loaded})
crosswarp_export_only(crosswarp_compiler ${CMAKE_CURRENT_SOURCE_DIR}/exports)
set_target_properties(crosswarp_compiler PROPERTIES OUTPUT_NAME crosswarp-compiler)
