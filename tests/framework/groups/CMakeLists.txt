# It also shows that members serve while they make grids and files.
cartwright_mpi_test(group_test RANKS 1 2 3 4 8
  SOURCES group_test.cpp serving_test.cpp ../comm/mpi_spy.cpp LIBRARIES Cartwright::framework)
cartwright_mpi_run(group_test group_test RANKS 27 FILTER GroupCall.*:-*InOrder*)
target_compile_options(group_test PRIVATE -O0)
