# What `cmake --install` puts in place, for find_package and pkg-config.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tussock)

function(tussock_install export_set)
  foreach(name IN LISTS ARGN)
    set_target_properties(tussock_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS tussock_${name} EXPORT ${export_set} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    get_target_property(source tussock_${name} SOURCE_DIR)
    install(DIRECTORY ${source}/include/ TYPE INCLUDE)
  endforeach()
  install(EXPORT ${export_set} NAMESPACE Tussock:: DESTINATION ${cmake_folder})
endfunction()

tussock_install(TussockC c)
tussock_install(TussockCxx engine cuda features smote pipeline)
install(TARGETS tussock_trainer)
if(TARGET tussock_mpi)
  install(TARGETS tussock_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

# The static libraries call these, which the build itself reaches through tussock_internals.
set_property(TARGET tussock_engine APPEND PROPERTY INTERFACE_LINK_LIBRARIES
  $<INSTALL_INTERFACE:$<LINK_ONLY:fmt::fmt>> $<INSTALL_INTERFACE:$<LINK_ONLY:hwy::hwy>>)

get_target_property(has_kernels tussock_cuda TUSSOCK_HAS_KERNELS)
configure_file(TussockConfig.cmake.in TussockConfig.cmake @ONLY)
write_basic_package_version_file(TussockConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TussockConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TussockConfigVersion.cmake
  DESTINATION ${cmake_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tussock.pc.in tussock.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tussock.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
