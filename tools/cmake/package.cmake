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
