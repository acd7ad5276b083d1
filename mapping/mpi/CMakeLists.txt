cartwright_part(mapping_mpi . PUBLIC Cartwright::mapping MPI::MPI_CXX)

# For LD_PRELOAD. It exports its MPI functions and nothing else.
add_library(cartwright-reorder SHARED
  preload/peers.cpp preload/recorder.cpp preload/sends.cpp preload/topologies.cpp)
target_include_directories(cartwright-reorder PRIVATE src)
target_link_libraries(cartwright-reorder PRIVATE cartwright_mapping_mpi fmt::fmt ${CMAKE_DL_LIBS})
target_link_options(cartwright-reorder PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload/preload.map)
cartwright_compile_settings(cartwright-reorder)
install(TARGETS cartwright-reorder)
