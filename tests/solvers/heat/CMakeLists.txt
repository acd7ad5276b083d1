cartwright_mpi_test(heat_test RANKS 1 3
  SOURCES heat_goal_test.cpp heat_in_time_test.cpp heat_parts_test.cpp heat_test.cpp
  LIBRARIES Cartwright::heat)
target_compile_options(heat_test PRIVATE -O1)
cartwright_mpi_run(heat_test heat_test RANKS 8 FILTER *Bits*:HeatParts.*)
cartwright_mpi_run(heat_test.whole heat_test SLOW RANKS 2 4 8)
