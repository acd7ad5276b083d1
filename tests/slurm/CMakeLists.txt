# These tests need root and take minutes, so `./dev slurm` runs them, and ctest does not.
cartwright_test_program(locate_ranks SOURCES locate_ranks.cpp LIBRARIES Cartwright::mapping_mpi)
