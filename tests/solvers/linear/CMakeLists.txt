cartwright_mpi_test(linear_test RANKS 1 3 SOURCES linear_test.cpp LIBRARIES Cartwright::linear)
target_compile_options(linear_test PRIVATE -O0)
