cartwright_layer(mapping_mpi
  HEADERS mapping/mpi.hpp mapping/reorder.h
  SOURCES job.cpp reorder.cpp
  PUBLIC cartwright_mapping MPI::MPI_CXX)

# For LD_PRELOAD. It exports its MPI functions and nothing else.
add_library(cartwright-reorder SHARED src/preload.cpp)
target_link_libraries(cartwright-reorder PRIVATE cartwright_mapping_mpi fmt::fmt)
target_link_options(cartwright-reorder PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/preload.map)
cartwright_compile_settings(cartwright-reorder)
install(TARGETS cartwright-reorder)
