include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/heddle)
install(EXPORT heddle NAMESPACE heddle:: FILE targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(heddle-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_package_config_file(tools/cmake/heddle-config.cmake.in heddle-config.cmake
                              INSTALL_DESTINATION ${package_dir})
install(FILES tools/cmake/dependencies.cmake tools/cmake/instrument.cmake
              ${PROJECT_BINARY_DIR}/heddle-config.cmake
              ${PROJECT_BINARY_DIR}/heddle-config-version.cmake
        DESTINATION ${package_dir})
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(tools/cmake/heddle.pc.in heddle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/heddle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The heddle authors")
set(CPACK_PACKAGE_VENDOR heddle)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The libraries are static, so a user links what they need.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "g++, libboost-context-dev, libdw-dev, libfmt-dev, libpcre2-dev, librapidcheck-dev, libyaml-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "catch2, cmake")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdb)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
