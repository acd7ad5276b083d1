cartwright_layer(mapping
  HEADERS
    mapping/decomposition.hpp mapping/gpus.hpp mapping/hardware.hpp mapping/launcher.hpp
    mapping/machine.hpp mapping/placement.hpp mapping/process_graph.hpp mapping/process_grid.hpp
  SOURCES
    decomposition.cpp directions.cpp gpus.cpp halo_shape.cpp hardware.cpp hierarchy.cpp
    launcher.cpp lower_bound.cpp machine.cpp placement.cpp process_graph.cpp process_grid.cpp
    traffic.cpp weighted_dims.cpp
    methods/bands.cpp methods/band_recipes.cpp methods/boxes.cpp methods/hyperplane.cpp
    methods/kd_tree.cpp methods/metis.cpp methods/nodecart.cpp methods/strips.cpp methods/tiles.cpp
    search/adjacency.cpp search/anneal.cpp search/balance.cpp search/search.cpp
  PUBLIC cartwright_stencils
  PRIVATE PkgConfig::CartwrightHwloc CartwrightMetis)
target_include_directories(cartwright_mapping PRIVATE src)

add_subdirectory(mpi)
