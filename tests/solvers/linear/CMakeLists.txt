cartwright_mpi_test(linear_test RANKS 1 3 FILTER -Slow*
  SOURCES contrast_test.cpp elliptic_test.cpp linear_test.cpp LIBRARIES Cartwright::linear)
cartwright_mpi_run(linear_test.cuts linear_test RANKS 2 4 6 FILTER Contrast.AnyCuts*)
cartwright_mpi_run(linear_test.large linear_test SLOW RANKS 2 FILTER Slow*)
target_compile_options(linear_test PRIVATE -O0)
