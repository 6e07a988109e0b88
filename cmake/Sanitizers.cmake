# Instruments the targets that are made after this file is included. Those of the compiler library
# come before: LLVM's own archives are not instrumented, and ccache then has its objects already.
set(CROSSWARP_SANITIZE "" CACHE STRING
  "Clang's sanitizers, such as thread, or address,undefined,fuzzer-no-link")
if(CROSSWARP_SANITIZE)
  add_compile_options(-fsanitize=${CROSSWARP_SANITIZE} -fno-sanitize-recover=all
    -gline-tables-only -O0 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${CROSSWARP_SANITIZE})
  # The two libraries share these, so the compiler gets a plain one, and the runtime its own.
  cmake_language(DEFER CALL set_property TARGET crosswarp_exported_build_id PROPERTY COMPILE_OPTIONS)
  cmake_language(DEFER CALL target_sources crosswarp PRIVATE src/core/print_format.cpp)
  if(CROSSWARP_SANITIZE MATCHES "undefined")
    # It reads a signature in front of each function that is called, which a kernel's code lacks.
    add_compile_options(-fno-sanitize=function)
  endif()
endif()
