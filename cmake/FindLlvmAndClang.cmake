# Defines `crosswarp_llvm`: the headers of LLVM and Clang, and LLVM's static libraries.
# They are linked statically and hidden, so that a process may hold another LLVM beside ours.
llvm_map_components_to_libnames(llvm_libraries
  Analysis BitReader BitWriter CodeGen Core InstCombine JITLink Passes ScalarOpts Support Target
  TargetParser TransformUtils ${LLVM_NATIVE_ARCH}CodeGen ${LLVM_NATIVE_ARCH}Desc
  ${LLVM_NATIVE_ARCH}Info NVPTXCodeGen NVPTXDesc NVPTXInfo)

add_library(crosswarp_llvm INTERFACE)
target_include_directories(crosswarp_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(crosswarp_llvm INTERFACE ${llvm_libraries})

# `crosswarp_clang` names Clang's archives by file, as Clang's own targets bring in the shared LLVM.
add_library(crosswarp_clang INTERFACE)
foreach(part CodeGen Frontend Options Parse Serialization Sema APINotes Edit
             AnalysisLifetimeSafety Analysis ASTMatchers AST Support Lex Basic)
  find_library(CLANG_${part}_LIBRARY libclang${part}.a HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)
  mark_as_advanced(CLANG_${part}_LIBRARY)
  target_link_libraries(crosswarp_clang INTERFACE ${CLANG_${part}_LIBRARY})
endforeach()
llvm_map_components_to_libnames(llvm_libraries_for_clang
  Coverage FrontendDriver FrontendHLSL FrontendOpenMP Option WindowsDriver)
target_link_libraries(crosswarp_clang INTERFACE ${llvm_libraries_for_clang} crosswarp_llvm)
