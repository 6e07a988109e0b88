add_library(crosswarp_fmt STATIC compiled_fmt.cpp)
target_include_directories(crosswarp_fmt SYSTEM PUBLIC
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
if(fmt_VERSION VERSION_GREATER_EQUAL 12.2)
  # From then on <fmt/core.h> has fmt::format only on request.
  target_compile_definitions(crosswarp_fmt PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()

# Linked into both the runtime and the compiler.
add_library(crosswarp_core INTERFACE)
target_include_directories(crosswarp_core INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(crosswarp_core INTERFACE crosswarp_fmt)

if(APPLE)
  add_library(crosswarp_older_linux INTERFACE)
else()
  add_library(crosswarp_older_linux OBJECT older_linux.cpp)
  target_link_options(crosswarp_older_linux INTERFACE LINKER:--wrap=arc4random
    LINKER:--wrap=_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE)
endif()

add_library(crosswarp_print_format STATIC print_format.cpp)
target_link_libraries(crosswarp_print_format PRIVATE crosswarp_core)
