# crosswarp_precompile(TARGET SET...) precompiles sets of outside headers for a target. Parsing them
# is most of a file's compile time, and of clang-tidy's.
set(crosswarp_headers_standard
  algorithm array atomic complex cstring filesystem functional map memory mutex optional ranges span
  string variant vector fmt/format.h fmt/ranges.h)
set(crosswarp_headers_llvm
  llvm/ADT/SetVector.h llvm/Analysis/LoopInfo.h llvm/Analysis/TargetTransformInfo.h
  llvm/Analysis/ValueTracking.h llvm/Analysis/VectorUtils.h llvm/IR/DebugInfoMetadata.h
  llvm/IR/Dominators.h llvm/IR/IRBuilder.h llvm/IR/InstIterator.h llvm/IR/IntrinsicInst.h
  llvm/IR/Module.h llvm/IR/PassManager.h llvm/IR/PatternMatch.h)
set(crosswarp_headers_clang
  clang/AST/ASTContext.h clang/AST/Attr.h clang/AST/DeclTemplate.h clang/AST/ExprCXX.h
  clang/Basic/SourceManager.h clang/Frontend/CompilerInstance.h clang/Lex/Preprocessor.h
  llvm/IR/IRBuilder.h llvm/IR/Module.h)
set(crosswarp_headers_tests gmock/gmock.h gtest/gtest.h numeric random)

function(crosswarp_precompile target)
  foreach(set IN LISTS ARGN)
    list(TRANSFORM crosswarp_headers_${set} REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>"
      OUTPUT_VARIABLE headers)
    target_precompile_headers(${target} PRIVATE ${headers})
  endforeach()
  # The compiled header names its folder. ccache hashes this in its place, beside the headers' text,
  # so that the wheel's build finds this build's objects.
  file(CONFIGURE OUTPUT CMakeFiles/${target}.dir/cmake_pch.hxx.pch.sum CONTENT "${ARGN}")
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # CMake's own options add an absolute path, and a time, either of which would defeat ccache.
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
  list(APPEND CMAKE_CXX_COMPILE_OPTIONS_CREATE_PCH -Xclang -fno-pch-timestamp)
endif()
