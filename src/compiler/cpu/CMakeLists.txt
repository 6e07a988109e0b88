add_library(crosswarp_cpu OBJECT
  analysis/guesses.cpp analysis/loop_facts.cpp analysis/ranges.cpp analysis/shape.cpp
  analysis/shape_analysis.cpp analysis/shape_rules.cpp analysis/stages.cpp analysis/unit_strides.cpp
  analysis/walk.cpp
  check/instrument.cpp check/partial_words.cpp check/reporter.cpp check/safe_reads.cpp
  check/skipped_barriers.cpp check/spoilt_shuffles.cpp
  prepare/addresses.cpp prepare/far_indices.cpp prepare/interior.cpp prepare/locks.cpp
  prepare/lower_operations.cpp prepare/markers.cpp prepare/memory_layout.cpp prepare/motion.cpp
  prepare/narrow_floats.cpp prepare/narrow_integers.cpp prepare/positions.cpp
  prepare/proven_loops.cpp prepare/rest.cpp prepare/split_pairs.cpp prepare/usual_case.cpp
  prepare/yields.cpp
  schedule/cost.cpp schedule/orders.cpp schedule/reorder.cpp
  widen/access_groups.cpp widen/arithmetic.cpp widen/atomics.cpp widen/butterfly.cpp
  widen/conditions.cpp widen/expectation.cpp widen/fetch_ahead.cpp widen/guard_routines.cpp widen/guards.cpp
  widen/host_calls.cpp widen/interior_test.cpp widen/lanes.cpp widen/long_strides.cpp
  widen/mask_tests.cpp widen/memory.cpp widen/patterns.cpp widen/records.cpp widen/steps.cpp
  widen/streaming.cpp widen/turns.cpp
  widen/variables.cpp widen/versions.cpp widen/warp_operations.cpp widen/widen.cpp
  backend.cpp barriers.cpp driver.cpp frame.cpp hoist.cpp idle_warps.cpp link.cpp slow_spots.cpp
  target.cpp warp_loops.cpp width.cpp)
target_link_libraries(crosswarp_cpu PUBLIC crosswarp_core crosswarp_llvm)
target_precompile_headers(crosswarp_cpu REUSE_FROM crosswarp_ir)
