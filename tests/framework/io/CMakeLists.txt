cartwright_mpi_test(io_test RANKS 1 2 3 4 7 8 FILTER -Repeatedly.*:Damage.*:Slow*
  SOURCES arrays_test.cpp checkpoint_test.cpp cluster_test.cpp hdf5_test.cpp series_test.cpp
          snapshot_test.cpp
  LIBRARIES Cartwright::io HDF5::HDF5 PNG::PNG)
cartwright_mpi_run(io_test.repeatedly io_test RANKS 3 FILTER Repeatedly.*)
set_property(TEST io_test.repeatedly.np3 APPEND PROPERTY ENVIRONMENT
             OMPI_MCA_io_ompio_num_aggregators=3)
cartwright_mpi_run(io_test.damage io_test RANKS 1 2 FILTER Damage.*)
cartwright_mpi_run(io_test.many_ranks io_test RANKS 31 FILTER *.AHundredCellsSquare*)
# With Open MPI's other MPI-IO, ROMIO, which is MPICH's too.
cartwright_mpi_run(io_test.romio io_test RANKS 3 FILTER Hdf5.*:Checkpoint.*:OnACluster.*)
set_property(TEST io_test.romio.np3 APPEND PROPERTY ENVIRONMENT OMPI_MCA_io=^ompio)

target_compile_options(io_test PRIVATE -O1)
cartwright_slow_test(cells io_test --gtest_filter=Slow*)
