# The Python package. The target crosswarp_python leaves it, importable, in build/python.
set(CROSSWARP_BUILD_PYTHON AUTO CACHE STRING
  "Build the Python package: ON, OFF, or AUTO for when Python and nanobind are found")
if(NOT CROSSWARP_BUILD_PYTHON)
  return()
endif()

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 3 CONFIG QUIET HINTS ${nanobind_hint})
endif()
if(NOT nanobind_FOUND)
  set(need "needs Python 3.11 or later with its headers, and nanobind 3 (pip install nanobind)")
  if(NOT CROSSWARP_BUILD_PYTHON STREQUAL "AUTO")
    message(FATAL_ERROR "The Python package ${need}.")
  endif()
  message(STATUS "Leaving out the Python package, which ${need}")
  return()
endif()

# nanobind honours STABLE_ABI from Python 3.12 on.
nanobind_add_module(crosswarp_python STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS
  NB_DOMAIN crosswarp
  array_type.cpp body_launcher.cpp borrowed_arrays.cpp callable.cpp device_arrays.cpp
  extension.cpp image.cpp inputs.cpp interpreter.cpp launcher.cpp numpy.cpp operations.cpp
  scatter.cpp values.cpp)
target_link_libraries(crosswarp_python PRIVATE crosswarp crosswarp_core)
# A RUNPATH would hide the interpreter's own RPATH. In a conda environment we would then load the
# system's older libstdc++, and a later `import torch` would fail.
target_link_options(crosswarp_python PRIVATE ${crosswarp_link_inherit_run_path})
set(package ${PROJECT_BINARY_DIR}/python/crosswarp)
set_target_properties(crosswarp_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

# Links, so that an edit to a Python file needs no build.
file(GLOB old_entries ${package}/*)
foreach(entry IN LISTS old_entries)
  if(IS_SYMLINK ${entry})
    file(REMOVE ${entry})
  endif()
endforeach()
set(sources ${PROJECT_SOURCE_DIR}/python/crosswarp)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/*)
list(FILTER entries EXCLUDE REGEX "^__pycache__$")
file(MAKE_DIRECTORY ${package})
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${sources}/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
