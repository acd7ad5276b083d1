cartwright_layer(mapping_mpi
  HEADERS mapping/mpi.hpp
  SOURCES job.cpp
  PUBLIC cartwright_mapping MPI::MPI_CXX)
