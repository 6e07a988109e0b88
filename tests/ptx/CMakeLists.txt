crosswarp_test(ptx code_shape_test.cpp independent_lanes_test.cpp simulator_test.cpp)
target_link_libraries(ptx_test PRIVATE crosswarp_ptx_simulator)
crosswarp_conformance(ptx)

# ./dev test runs this one last.
crosswarp_test(assembly assembly_test.cpp)
target_compile_definitions(assembly_test PRIVATE COMPILER_PATH="$<TARGET_FILE:crosswarp_compiler>")
target_link_libraries(assembly_test PRIVATE
  crosswarp_compiler crosswarp_core crosswarp_ptx_simulator Threads::Threads)
set_tests_properties(assembly PROPERTIES LABELS last)

# The quicker conformance tests, on the stand-in driver and the interpreter. Each architecture gets
# some. They are no run on a card.
function(simulate name architecture filter)
  add_test(NAME ${name}_simulated COMMAND ${name}_test --gtest_brief=1 --gtest_filter=${filter})
  set(environment CROSSWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache CROSSWARP_DEVICE=cuda
    STAND_IN_CARDS=${architecture} RANDOM_KERNELS=0,80)
  set_tests_properties(${name}_simulated PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}"
    DISABLED "${APPLE}"
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:crosswarp_stand_in>)
endfunction()
simulate(ptx 90 -Ptx.*:Simulator.*)
simulate(cpu 90 -*LargeBuffer*:Refusal.*)
simulate(random_kernels 80 *)
simulate(kernel_lib 75 -Maths.*)
simulate(cuda_lib 80 -*Maths*:*Rounding*)
simulate(cuda 90 Language.*:Parameters.*:Variables.*)
simulate(messages 90 Print.*)
