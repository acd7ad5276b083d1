cartwright_test(stencils_test
  SOURCES catalog_test.cpp naming_test.cpp text_test.cpp
  LIBRARIES cartwright_stencils)

cartwright_mpi_test(naming_mpi_test RANKS 1 2 3 4 7 8 SOURCES naming_mpi_test.cpp)

set_source_files_properties(catalog_test.cpp naming_mpi_test.cpp naming_test.cpp text_test.cpp
                            PROPERTIES COMPILE_OPTIONS -O0) # they compile faster
