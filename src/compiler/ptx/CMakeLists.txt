add_library(crosswarp_ptx OBJECT
  accumulators.cpp backend.cpp divergence.cpp entry.cpp guards.cpp instructions.cpp lockstep.cpp
  loops.cpp member_masks.cpp memory.cpp outbox.cpp parameters.cpp positions.cpp target.cpp
  warp_operations.cpp)
target_link_libraries(crosswarp_ptx PUBLIC crosswarp_core crosswarp_llvm)
target_precompile_headers(crosswarp_ptx REUSE_FROM crosswarp_ir)
