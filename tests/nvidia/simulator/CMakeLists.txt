add_library(crosswarp_ptx_simulator STATIC
  floats.cpp integers.cpp memory.cpp opcode.cpp parser.cpp simulator.cpp thread.cpp)
target_include_directories(crosswarp_ptx_simulator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(crosswarp_ptx_simulator PROPERTIES POSITION_INDEPENDENT_CODE ON)
