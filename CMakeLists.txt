cmake_minimum_required(VERSION 3.25)
project(Cartwright VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Stencil codes on clusters, on mapped ranks")

option(CARTWRIGHT_APPS "Build the programs and examples" ${PROJECT_IS_TOP_LEVEL})
option(CARTWRIGHT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CARTWRIGHT_NATIVE "Tune for the CPU of this machine, in users' kernels too" OFF)
option(CARTWRIGHT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(GNUInstallDirs)
include(cmake/CartwrightDependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(stencils)
add_subdirectory(mapping)
add_subdirectory(framework)
add_subdirectory(solvers)

add_library(cartwright INTERFACE)
add_library(Cartwright::cartwright ALIAS cartwright)
target_link_libraries(cartwright INTERFACE cartwright_solvers)

if(CARTWRIGHT_APPS)
  add_subdirectory(apps)
endif()
if(CARTWRIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
