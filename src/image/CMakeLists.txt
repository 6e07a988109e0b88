# Images are part of libcrosswarp, which loads libvips and zlib only when a file needs them.
# The Metal files are embedded with those of src/ops.
find_package(ZLIB REQUIRED)
target_include_directories(crosswarp SYSTEM PRIVATE ${ZLIB_INCLUDE_DIRS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(crosswarp PRIVATE ${sources})
