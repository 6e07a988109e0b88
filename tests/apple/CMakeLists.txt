# A Mac may lack a GPU, but the stand-in is never absent.
if(APPLE)
  set(skipping SKIP_RETURN_CODE 77)
endif()

# These hold on a Mac too.
crosswarp_test(apple_gpu arrays_test.cpp messages_test.cpp sources_test.cpp)
target_link_libraries(apple_gpu_test PRIVATE crosswarp_conformance)
set_tests_properties(apple_gpu PROPERTIES ${skipping}
  ENVIRONMENT_MODIFICATION "CROSSWARP_DEVICE=set:metal;CROSSWARP_METAL=unset:")

# Conformance tests whose kernels Apple's compiler would take.
function(conform_on_metal name filter)
  add_test(NAME ${name}_on_metal COMMAND ${name}_test --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(${name}_on_metal PROPERTIES TIMEOUT 900 ${skipping} ENVIRONMENT
    "CROSSWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache;CROSSWARP_DEVICE=metal")
  if(NOT APPLE)
    set_tests_properties(${name}_on_metal PROPERTIES
      ENVIRONMENT_MODIFICATION LD_PRELOAD=set:$<TARGET_FILE:crosswarp_metal_stand_in>)
  endif()
endfunction()

conform_on_metal(runtime
  Arguments.*:BodyKernel.*:Launch.*-*.GroupMemoryTakesASize*:*.AFloatMayBe*:*.MayHaveManyParameters)
conform_on_metal(metal
  Address*:Function*:GroupMemory.*:Includes.*:MathModes.*:MlxPrelude.*:Parameters.*:Vectors.*)
conform_on_metal(cpu
  Addressing.Strided*:*.EachThreadMayWalk*:*.PrivateArraysOfStructs*:Barriers.ATree*:GridStrideLoops.*:Positions.*)
conform_on_metal(kernel_lib SimdgroupMatrix.*:Overloads.Bfloat*)
conform_on_metal(cuda Files.*:Language.KernelsHave*)
conform_on_metal(cuda_lib CudaAtomics.*MemoryIsLost:CudaIntegers.*)
conform_on_metal(mlxc MlxKernel.*:MlxSupport.*)
conform_on_metal(messages
  Assertion.IsAFault*:NestedFailure.ABadSize*:Print.Keeps*:Print.Faults*:NestedLaunch.*-*.ChildrenSee*:*.AChildFollowsPointers*)

if(APPLE)
  return()
endif()

# Programs find it in place of Metal if they link it, or if LD_PRELOAD names it.
file(GLOB sources CONFIGURE_DEPENDS stand_in/*.cpp)
add_library(crosswarp_metal_stand_in SHARED ${sources})
crosswarp_precompile(crosswarp_metal_stand_in standard)
target_link_libraries(crosswarp_metal_stand_in PRIVATE crosswarp crosswarp_compiler crosswarp_core)
target_include_directories(crosswarp_metal_stand_in PRIVATE ..)
target_compile_options(crosswarp_metal_stand_in PRIVATE -O1)
set_target_properties(crosswarp_metal_stand_in PROPERTIES
  OUTPUT_NAME metal LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in)

target_sources(apple_gpu_test PRIVATE host_calls_test.cpp stand_in_test.cpp)
target_include_directories(apple_gpu_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(apple_gpu_test PRIVATE crosswarp_metal_stand_in)
