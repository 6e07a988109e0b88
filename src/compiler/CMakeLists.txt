include(${PROJECT_SOURCE_DIR}/cmake/FindLlvmAndClang.cmake)

add_subdirectory(ir)
add_subdirectory(cpu)
