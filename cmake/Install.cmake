# The installed tree refers to itself by relative paths only, so it may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET crosswarp crosswarp_compiler crosswarp_mlxc
  APPEND PROPERTY INSTALL_RPATH "${crosswarp_origin}")
set_property(TARGET crosswarp_cli APPEND PROPERTY INSTALL_RPATH "${crosswarp_origin}/${lib_from_bin}")
# Libraries from outside the system's folders, such as conda's, are found where they were linked.
set_target_properties(crosswarp crosswarp_compiler crosswarp_mlxc crosswarp_cli PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(crosswarp_mlxc PROPERTIES EXPORT_NAME mlxc)

# mlx-c's headers have a folder of their own, so that they cannot overwrite the real ones.
set(mlxc_include_dir ${CMAKE_INSTALL_INCLUDEDIR}/crosswarp-mlxc)
install(TARGETS crosswarp EXPORT crosswarp INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS crosswarp_mlxc EXPORT crosswarp INCLUDES DESTINATION ${mlxc_include_dir})
# The runtime loads the compiler from its own folder.
install(TARGETS crosswarp_compiler crosswarp_cli LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/crosswarp TYPE INCLUDE)
install(DIRECTORY include/mlx DESTINATION ${mlxc_include_dir})
if(SKBUILD)
  # In the wheel, the package's folder is the prefix. Its metadata holds the licences.
  set_target_properties(crosswarp_python PROPERTIES INSTALL_RPATH "${crosswarp_origin}/${CMAKE_INSTALL_LIBDIR}")
  install(TARGETS crosswarp_python LIBRARY DESTINATION .)
else()
  install(FILES LICENSE TYPE DOC)
  install(DIRECTORY licenses TYPE DOC)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/crosswarp)
install(EXPORT crosswarp NAMESPACE crosswarp:: FILE crosswarp-config.cmake
  DESTINATION ${package_dir})
write_basic_package_version_file(crosswarp-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/crosswarp-config-version.cmake DESTINATION ${package_dir})

function(install_pkg_config name description include_dir)
  cmake_path(ABSOLUTE_PATH include_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${include_dir})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install_pkg_config(crosswarp "Runs GPU kernels unchanged (C++20)" ${CMAKE_INSTALL_INCLUDEDIR})
install_pkg_config(crosswarp-mlxc "mlx-c's custom kernels, run by Crosswarp" ${mlxc_include_dir})
