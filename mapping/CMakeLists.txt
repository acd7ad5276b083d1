cartwright_layer(mapping
  HEADERS
    mapping/decomposition.hpp mapping/hardware.hpp mapping/machine.hpp mapping/placement.hpp
    mapping/process_graph.hpp
  SOURCES
    decomposition.cpp halo_shape.cpp hardware.cpp hyperplane.cpp machine.cpp placement.cpp
    process_graph.cpp
  PUBLIC cartwright_stencils
  PRIVATE PkgConfig::CartwrightHwloc)

add_subdirectory(mpi)
