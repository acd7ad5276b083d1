cartwright_mpi_test(grid_test RANKS 1 2 3 4 7 8
  SOURCES blocking_test.cpp grid_test.cpp halo_test.cpp reduce_test.cpp
          sample_test.cpp stray_read_test.cpp sweep_test.cpp view_test.cpp
  LIBRARIES Cartwright::grid)
# On 3x3x3 ranks, one has 26 different neighbors.
cartwright_mpi_run(grid_test.corners grid_test RANKS 27 FILTER Corners.*)

cartwright_mpi_test(balance_test RANKS 1 2 3 6 SOURCES balance_test.cpp LIBRARIES Cartwright::grid)
target_compile_options(balance_test PRIVATE -O0)

cartwright_mpi_test(stages_test RANKS 1 2 3 4 5 6 7 8 FILTER -Slow*
  SOURCES random_stages_test.cpp stages_test.cpp LIBRARIES Cartwright::grid)
cartwright_mpi_run(stages_test.many stages_test SLOW RANKS 1 2 6 FILTER Slow*)
target_compile_options(stages_test PRIVATE -O1)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT cartwright_nvcc)
  cartwright_test_program(vectors_test SOURCES vectors_test.cpp
                          LIBRARIES Cartwright::grid cartwright_test_main)
  set_source_files_properties(vectors_test.cpp PROPERTIES
    COMPILE_OPTIONS -march=x86-64 COMPILE_DEFINITIONS CARTWRIGHT_CHOOSES_VECTORS)
  foreach(width sse2 avx2 avx512)
    cartwright_mpi_run(vectors_test.${width} vectors_test RANKS 1)
    set_property(TEST vectors_test.${width}.np1 APPEND PROPERTY ENVIRONMENT CARTWRIGHT_VECTORS=${width})
  endforeach()
endif()

set_source_files_properties(grid_test.cpp sample_test.cpp view_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(blocking_test.cpp halo_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
