# The Debian package. It has the programs and the library, so it brings what compiles against that.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME cartwright)
set(CPACK_PACKAGE_CONTACT "The Cartwright developers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A C++20 library for stencil codes with MPI and Kokkos, and programs for\nheat conduction, lattice-Boltzmann flow and equations of your own.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
       openmpi-bin libopenmpi-dev libhdf5-openmpi-dev libhwloc-dev libmetis-dev libfmt-dev
       libcereal-dev libyaml-cpp-dev libpng-dev libtiff-dev zlib1g-dev librandom123-dev pkg-config
       "libkokkos-dev | libtrilinos-kokkos-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make")
include(CPack)
