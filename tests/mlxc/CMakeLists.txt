crosswarp_test(mlxc array_test.cpp kernel_test.cpp random_test.cpp support_test.cpp)
target_link_libraries(mlxc_test PRIVATE crosswarp_mlxc)

# Each header is valid C99 on its own.
file(GLOB mlxc_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/mlx/c/*.h)
add_test(NAME mlxc_headers
  COMMAND ${CMAKE_C_COMPILER} -std=c99 -Wall -Wextra -Werror -fsyntax-only
    -I${PROJECT_SOURCE_DIR}/include -x c-header ${mlxc_headers})
crosswarp_conformance(mlxc)
