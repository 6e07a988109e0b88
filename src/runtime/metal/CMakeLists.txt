# The Apple device is part of libcrosswarp on every system. It needs no header of Apple's, and loads
# Metal at run time.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(crosswarp PRIVATE ${sources})
