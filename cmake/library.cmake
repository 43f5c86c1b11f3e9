# libkilochain.so, which holds every one of `library_parts`, and its installation. The command and
# the Python extension link the parts themselves, which starts faster.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(kilochain_library SHARED)
add_library(kilochain::kilochain ALIAS kilochain_library)
foreach(part IN LISTS library_parts)
  target_sources(kilochain_library PRIVATE $<TARGET_OBJECTS:kilochain_${part}>)
  target_link_libraries(kilochain_library PRIVATE kilochain_${part})
endforeach()
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(
  kilochain_library
  PROPERTIES OUTPUT_NAME kilochain
             EXPORT_NAME kilochain
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
             LINK_DEPENDS ${exports})
# TBB's threads and the loaded models outlive a call, so the library is never unloaded.
target_link_options(kilochain_library PRIVATE LINKER:--version-script=${exports}
                                              LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
target_compile_features(kilochain_library INTERFACE cxx_std_20)
target_include_directories(kilochain_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kilochain)
install(TARGETS kilochain_cli)
install(TARGETS kilochain_library EXPORT kilochain)
install(DIRECTORY include/kilochain TYPE INCLUDE)
install(FILES LICENSE NOTICE.md TYPE DOC)
install(DIRECTORY licenses TYPE DOC)
install(EXPORT kilochain NAMESPACE kilochain:: FILE kilochainConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(kilochainConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/kilochainConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/kilochain.pc.in kilochain.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kilochain.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
