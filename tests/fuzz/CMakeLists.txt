# The parsers are not exported, so these programs hold the objects of the library and the command.
add_library(crosswarp_harnesses OBJECT
  command_harnesses.cpp fuzzer.cpp harness.cpp jpeg_harness.cpp stored_code_harnesses.cpp
  text_harnesses.cpp)
target_compile_definitions(crosswarp_harnesses PRIVATE SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
target_sources(crosswarp_harnesses INTERFACE $<TARGET_OBJECTS:crosswarp>
  "$<FILTER:$<TARGET_OBJECTS:crosswarp_cli>,INCLUDE,/(conversion|generators|npy.*|numbers|value).cpp>")
add_dependencies(crosswarp_harnesses crosswarp crosswarp_cli)
target_link_libraries(crosswarp_harnesses PUBLIC
  crosswarp_core crosswarp_print_format crosswarp_test_settings Threads::Threads ${CMAKE_DL_LIBS})
crosswarp_precompile(crosswarp_harnesses standard)

crosswarp_test(fuzz mutation_test.cpp)
target_link_libraries(fuzz_test PRIVATE crosswarp_harnesses)

if(CROSSWARP_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer ../support/nothing.cpp)
  target_link_libraries(fuzzer PRIVATE crosswarp_harnesses)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()

# Those objects look for the compiler beside the program.
set(compiler libcrosswarp-compiler${CMAKE_SHARED_LIBRARY_SUFFIX})
file(CREATE_LINK ../lib/${compiler} ${PROJECT_BINARY_DIR}/tests/${compiler} SYMBOLIC)
