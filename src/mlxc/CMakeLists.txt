add_library(crosswarp_mlxc SHARED
  array.cpp array_access.cpp array_text.cpp array_value.cpp device.cpp error.cpp fast.cpp ops.cpp
  random.cpp stream.cpp string.cpp threefry.cpp vector.cpp)
set_target_properties(crosswarp_mlxc PROPERTIES OUTPUT_NAME crosswarp-mlxc)
target_include_directories(crosswarp_mlxc
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(crosswarp_mlxc PRIVATE crosswarp crosswarp_fmt)
# Random numbers equal MLX's only if each step is rounded where MLX rounds it.
target_compile_options(crosswarp_mlxc PRIVATE -ffp-contract=off)
crosswarp_precompile(crosswarp_mlxc standard)
