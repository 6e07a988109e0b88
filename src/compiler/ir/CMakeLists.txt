add_library(crosswarp_ir OBJECT
  convergence.cpp define_arithmetic.cpp expand_copies.cpp finish.cpp inline_calls.cpp inner_axis.cpp intrinsics.cpp
  memory_objects.cpp passes.cpp refusal.cpp simplify.cpp traits.cpp unroll.cpp warp_arithmetic.cpp
  access_sites.cpp control_tree.cpp family.cpp fold_positions.cpp hidden_parameters.cpp stray_accesses.cpp
  services/launches.cpp services/prints.cpp services/sender.cpp services/services.cpp)
target_link_libraries(crosswarp_ir PUBLIC crosswarp_core crosswarp_llvm crosswarp_print_format)
crosswarp_precompile(crosswarp_ir standard llvm)
