add_executable(crosswarp_cli
  command_line.cpp compile_command.cpp conversion.cpp generators.cpp launch_values.cpp main.cpp
  npy.cpp npy_header.cpp numbers.cpp posix_output.cpp report_commands.cpp run_command.cpp
  image_command.cpp source.cpp translate_command.cpp value.cpp)
set_target_properties(crosswarp_cli PROPERTIES OUTPUT_NAME crosswarp)
target_include_directories(crosswarp_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(crosswarp_cli
  PRIVATE crosswarp CLI11::CLI11 crosswarp_fmt nlohmann_json::nlohmann_json)
crosswarp_precompile(crosswarp_cli standard)
