# Enables C and C++, and checks for all that the build needs, so that one error names all it lacks.
include(CheckLanguage)

set(missing "")

# require(FOUND WHAT DEBIAN_PACKAGE...) notes WHAT as missing, unless the variable FOUND is true.
macro(require found what)
  if(NOT ${found})
    list(APPEND missing "${what}")
    list(APPEND debian_packages ${ARGN})
  endif()
endmacro()

function(stop_if_any_is_missing)
  if(NOT missing)
    return()
  endif()
  foreach(package IN LISTS debian_packages)
    file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/packages.txt row REGEX "^build +${package} ")
    string(REGEX MATCH "([^ ]+) +([^ ]+)$" columns "${row}")
    list(APPEND conda_packages ${CMAKE_MATCH_1})
    list(APPEND formulas ${CMAKE_MATCH_2})
  endforeach()
  list(TRANSFORM conda_packages REPLACE "^-$" python)
  list(JOIN missing "; " missing)
  list(JOIN debian_packages " " debian_packages)
  list(JOIN conda_packages " " conda_packages)
  list(REMOVE_ITEM formulas -)
  list(REMOVE_DUPLICATES formulas)
  list(JOIN formulas " " formulas)
  # CMake leaves an indented line unwrapped.
  message(FATAL_ERROR
    "Crosswarp cannot be built without:\n"
    "  ${missing}\n"
    "On Debian 12, as root:\n"
    "  apt-get install ${debian_packages}\n"
    "On macOS:\n"
    "  brew install ${formulas}\n"
    "Or in a conda environment:\n"
    "  conda install -c conda-forge ${conda_packages}\n"
    "  export CMAKE_PREFIX_PATH=$CONDA_PREFIX\n"
    "If they are installed elsewhere, add that folder to CMAKE_PREFIX_PATH. Then build again.")
endfunction()

# pip's users seldom name a compiler, and Clang 22 is the one that the tests run with.
if(SKBUILD AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CLANG_22 clang-22 HINTS /opt/homebrew/opt/llvm@22/bin /usr/local/opt/llvm@22/bin)
  find_program(CLANGXX_22 clang++-22)
  if(CLANG_22 MATCHES "^(.*/llvm@22/bin)/")
    set(CLANGXX_22 ${CMAKE_MATCH_1}/clang++)
  endif()
  if(CLANG_22 AND CLANGXX_22)
    set(CMAKE_C_COMPILER ${CLANG_22})
    set(CMAKE_CXX_COMPILER ${CLANGXX_22})
  endif()
endif()

foreach(language C CXX)
  set(compiler CMAKE_${language}_COMPILER)
  set(found_${language} "${${compiler}}")
  if(NOT DEFINED ${compiler})
    check_language(${language})
    set(found_${language} "${${compiler}}")
    # Kept, the result would outlast a failure, and would drop the arguments of CXX="ccache g++".
    unset(${compiler})
    unset(${compiler} CACHE)
  endif()
endforeach()

# Without a compiler CMake cannot look for libraries, so then all of them are named.
if(found_C AND found_CXX)
  enable_language(C CXX)
  if(cxx_std_20 IN_LIST CMAKE_CXX_COMPILE_FEATURES)
    set(has_compiler TRUE)
  endif()
  find_package(LLVM 22.1 CONFIG QUIET
    HINTS /usr/lib/llvm-22 /opt/homebrew/opt/llvm@22 /usr/local/opt/llvm@22)
  if(LLVM_FOUND)
    find_library(CLANG_Basic_LIBRARY libclangBasic.a PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
  endif()
  find_package(ZLIB QUIET)
  find_path(ZSTD_INCLUDE_DIR zstd.h)
  find_package(fmt QUIET)
  find_path(XXHASH_INCLUDE_DIR xxhash.h)
  find_package(CLI11 QUIET)
  find_package(nlohmann_json QUIET)
  if(CROSSWARP_BUILD_TESTS)
    find_package(GTest QUIET)
  endif()
  if(SKBUILD)
    find_package(Python QUIET COMPONENTS Interpreter Development.Module)
  endif()
endif()

require(has_compiler "a C++20 compiler (without one, the rest cannot be looked for)" clang-22)
require(LLVM_FOUND "LLVM 22" llvm-22-dev)
require(CLANG_Basic_LIBRARY "Clang 22's static libraries" libclang-22-dev)
require(ZLIB_FOUND zlib zlib1g-dev)
require(ZSTD_INCLUDE_DIR zstd libzstd-dev)
require(fmt_FOUND fmt libfmt-dev)
require(XXHASH_INCLUDE_DIR xxHash libxxhash-dev)
require(CLI11_FOUND CLI11 libcli11-dev)
require(nlohmann_json_FOUND nlohmann-json nlohmann-json3-dev)
if(CROSSWARP_BUILD_TESTS)
  require(GTest_FOUND "GoogleTest (only for CROSSWARP_BUILD_TESTS)" libgtest-dev libgmock-dev)
endif()
if(SKBUILD)
  require(Python_FOUND "Python's headers" python3-dev)
endif()
stop_if_any_is_missing()
