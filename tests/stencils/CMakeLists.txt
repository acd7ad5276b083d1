cartwright_test(stencils_test
  SOURCES catalog_test.cpp naming_test.cpp text_test.cpp
  LIBRARIES cartwright_stencils)

cartwright_mpi_test(naming_mpi_test RANKS 1 2 3 4 7 8 SOURCES naming_mpi_test.cpp)

foreach(program stencils_test naming_mpi_test)
  target_compile_options(${program} PRIVATE -O0) # they compile faster
endforeach()
