# Only ./dev lint builds this. Its symbols come from the clang-tidy that loads it.
add_library(crosswarp_tidy_plugin MODULE EXCLUDE_FROM_ALL own_code_only.cpp)
target_include_directories(crosswarp_tidy_plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(crosswarp_tidy_plugin PRIVATE -O0)
target_link_options(crosswarp_tidy_plugin PRIVATE ${crosswarp_link_symbols_from_host})
set_target_properties(crosswarp_tidy_plugin PROPERTIES CXX_VISIBILITY_PRESET default
  OUTPUT_NAME own_code_only LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
