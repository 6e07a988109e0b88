add_library(crosswarp_fmt STATIC compiled_fmt.cpp)
target_include_directories(crosswarp_fmt SYSTEM PUBLIC
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

# Linked into both the runtime and the compiler.
add_library(crosswarp_core INTERFACE)
target_include_directories(crosswarp_core INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(crosswarp_core INTERFACE crosswarp_fmt)

add_library(crosswarp_older_linux OBJECT older_linux.cpp)
target_link_options(crosswarp_older_linux INTERFACE LINKER:--wrap=arc4random
  LINKER:--wrap=_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE)

add_library(crosswarp_print_format STATIC print_format.cpp)
target_link_libraries(crosswarp_print_format PRIVATE crosswarp_core)
