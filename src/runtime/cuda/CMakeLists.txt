# The NVIDIA device is part of libcrosswarp. It needs no toolkit, and loads the driver at run time.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(crosswarp PRIVATE ${sources})

file(READ strided_copy.metal kernel_source)
file(CONFIGURE OUTPUT strided_copy.inc CONTENT "R\"metal(@kernel_source@)metal\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS strided_copy.metal)
target_include_directories(crosswarp PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
