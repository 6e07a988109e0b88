# All that the build does differently on Linux (ELF) and macOS (Mach-O).
#
#   crosswarp_system                      names the source file that each platform folder has for it
#   crosswarp_origin                      a library's own folder, in a run path
#   crosswarp_link_drop_unused            link options
#   crosswarp_link_stay_loaded
#   crosswarp_link_own_functions          calls within a library cannot be interposed
#   crosswarp_link_inherit_run_path       a program's run path also serves what its libraries load
#   crosswarp_link_symbols_from_host      a plugin may use those of the program that loads it
#   crosswarp_export_only(TARGET STEM)    by the list STEM.map or STEM.txt
if(APPLE)
  set(crosswarp_system macos)
  set(crosswarp_origin @loader_path)
  set(crosswarp_link_drop_unused LINKER:-dead_strip LINKER:-dead_strip_dylibs)
  set(crosswarp_link_symbols_from_host LINKER:-undefined,dynamic_lookup)
  # The other three are how Mach-O works anyway, for a library with thread-local variables.
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(crosswarp_system linux)
  set(crosswarp_origin $ORIGIN)
  set(crosswarp_link_drop_unused LINKER:--gc-sections LINKER:--as-needed)
  set(crosswarp_link_stay_loaded LINKER:-z,nodelete)
  set(crosswarp_link_own_functions LINKER:-Bsymbolic-functions)
  set(crosswarp_link_inherit_run_path LINKER:--disable-new-dtags)
else()
  message(FATAL_ERROR "Crosswarp builds on Linux and macOS, not on ${CMAKE_SYSTEM_NAME}.")
endif()

function(crosswarp_export_only target stem)
  if(APPLE)
    set(list ${stem}.txt)
    target_link_options(${target} PRIVATE LINKER:-exported_symbols_list,${list})
  else()
    set(list ${stem}.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${list} LINKER:-z,defs)
  endif()
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${list})
endfunction()
