# Linked into both the runtime and the compiler.
add_library(crosswarp_core INTERFACE)
target_include_directories(crosswarp_core INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(crosswarp_core INTERFACE fmt::fmt-header-only)
