add_library(crosswarp_metal OBJECT
  aggregates.cpp clang_options.cpp clang_run.cpp declarations.cpp declarators.cpp diagnostics.cpp entry_point.cpp file_system.cpp front_end.cpp
  function_constants.cpp initialisers.cpp kernel_code.cpp positions.cpp repairs.cpp rewrite.cpp
  shadowing.cpp signature.cpp target.cpp tokens.cpp)
target_link_libraries(crosswarp_metal PUBLIC crosswarp_core crosswarp_clang)
# Nearly all the time goes into Clang's own code, so ours is built for a short build.
target_compile_options(crosswarp_metal PRIVATE $<$<CONFIG:Release>:-O1>)
crosswarp_precompile(crosswarp_metal standard clang)
