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
endfunction()

# With a time in it, a precompiled header would defeat ccache.
add_compile_options("$<$<CXX_COMPILER_ID:Clang,AppleClang>:SHELL:-Xclang -fno-pch-timestamp>")
