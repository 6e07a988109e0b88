add_executable(crosswarp_demo demo.cpp)
set_target_properties(crosswarp_demo PROPERTIES OUTPUT_NAME crosswarp-demo)
target_compile_definitions(crosswarp_demo
  PRIVATE CROSSWARP_EXAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(crosswarp_demo PRIVATE crosswarp)

add_executable(example_hello hello.cpp)
target_link_libraries(example_hello PRIVATE crosswarp)

add_executable(example_exp_body exp_body.c)
target_compile_options(example_exp_body PRIVATE -pedantic-errors)
target_link_libraries(example_exp_body PRIVATE crosswarp_mlxc)
set_target_properties(example_exp_body PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

set_target_properties(example_hello example_exp_body PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
