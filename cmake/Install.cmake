# The CMake package behind find_package(Cartwright).

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Cartwright)

install(EXPORT CartwrightTargets NAMESPACE Cartwright:: DESTINATION ${package_dir})
if(TARGET cartwright_driver)
  install(EXPORT CartwrightDriverTargets NAMESPACE Cartwright:: DESTINATION ${package_dir})
  install(FILES cmake/CartwrightDriverDependencies.cmake DESTINATION ${package_dir})
endif()
configure_package_config_file(cmake/CartwrightConfig.cmake.in CartwrightConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(CartwrightConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/CartwrightConfig.cmake
              ${PROJECT_BINARY_DIR}/CartwrightConfigVersion.cmake
              cmake/CartwrightDependencies.cmake cmake/CartwrightMetis.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/cartwright)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/cartwright)
