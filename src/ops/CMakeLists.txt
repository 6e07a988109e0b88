# The array operations are part of libcrosswarp. Their Metal files are embedded in it, by name.
include(${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS *.metal *.metal.in *.h
  ${PROJECT_SOURCE_DIR}/src/image/*.metal ${PROJECT_SOURCE_DIR}/src/image/*.h)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.cpp)
crosswarp_embed(${embedded} ${kernel_files})
set_source_files_properties(${embedded} TARGET_DIRECTORY crosswarp PROPERTIES
  OBJECT_DEPENDS "${kernel_files}")
target_sources(crosswarp PRIVATE ${sources} ${embedded})
