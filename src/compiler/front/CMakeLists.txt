# One target for this folder and both front ends, so that Clang's headers are precompiled once.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../apple/*.cpp ../cuda/*.cpp ../metal/*.cpp ../metal/strict/*.cpp)
add_library(crosswarp_front OBJECT ${sources})
target_link_libraries(crosswarp_front PUBLIC crosswarp_core crosswarp_clang)
# Nearly all the time goes into Clang's own code, so ours is built for a short build.
target_compile_options(crosswarp_front PRIVATE $<$<CONFIG:Release>:-O1>)
crosswarp_precompile(crosswarp_front standard clang)
