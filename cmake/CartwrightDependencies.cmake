# Finds what the library links to. Installed with the package, so that users find the same.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.1 REQUIRED COMPONENTS CXX)

find_package(PkgConfig REQUIRED)

# FindHDF5 probes its compiler wrapper with a C program.
enable_language(C)
block(SCOPE_FOR VARIABLES)
  # The wrapper fails under a path with a space, and the search that follows misses Debian's folders.
  pkg_check_modules(CartwrightHdf5 QUIET hdf5-mpi)
  list(APPEND CMAKE_SYSTEM_INCLUDE_PATH ${CartwrightHdf5_INCLUDE_DIRS})
  list(APPEND CMAKE_SYSTEM_LIBRARY_PATH ${CartwrightHdf5_LIBRARY_DIRS})
  set(HDF5_PREFER_PARALLEL ON)
  find_package(HDF5 REQUIRED COMPONENTS C)
  if(NOT HDF5_IS_PARALLEL AND NOT HDF5_PROVIDES_PARALLEL) # the latter is from HDF5 2
    message(FATAL_ERROR "Cartwright needs an HDF5 built with MPI, and ${HDF5_INCLUDE_DIRS} is "
                        "serial. Install libhdf5-openmpi-dev, or point HDF5_ROOT to one.")
  endif()
endblock()

find_package(cereal 1.3.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED) # the first whose messages can be caught for each file
find_package(ZLIB REQUIRED)
pkg_check_modules(CartwrightHwloc REQUIRED IMPORTED_TARGET hwloc>=2.1)

include(${CMAKE_CURRENT_LIST_DIR}/CartwrightMetis.cmake)

# Random123 is only headers, without a CMake package or a pkg-config file.
if(NOT TARGET CartwrightRandom123)
  find_path(RANDOM123_INCLUDE_DIR Random123/philox.h HINTS ${Random123_ROOT} ENV Random123_ROOT
            PATH_SUFFIXES include REQUIRED)
  add_library(CartwrightRandom123 INTERFACE IMPORTED)
  target_include_directories(CartwrightRandom123 INTERFACE ${RANDOM123_INCLUDE_DIR})
endif()

if(NOT DEFINED CMAKE_CXX_EXTENSIONS)
  set(CMAKE_CXX_EXTENSIONS OFF) # Kokkos warns otherwise
endif()
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()
# Debian 12 packages Kokkos as a part of Trilinos, whose target names a missing include folder.
if(TARGET trilinos_kokkoscore)
  cmake_path(SET _cartwright_kokkos_headers NORMALIZE "${Kokkos_INCLUDE_DIRS}")
  file(REAL_PATH "${Kokkos_DIR}" _cartwright_kokkos_dir)
  if(NOT EXISTS "${_cartwright_kokkos_headers}/Kokkos_Core.hpp")
    # Found through the link /lib, from where the relative path leads astray.
    cmake_path(SET _cartwright_kokkos_headers NORMALIZE
               "${_cartwright_kokkos_dir}/../../../../include/trilinos")
  endif()
  set_target_properties(Kokkos::kokkos PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_cartwright_kokkos_headers}"
    INTERFACE_LINK_LIBRARIES trilinos_kokkoscore)
endif()
