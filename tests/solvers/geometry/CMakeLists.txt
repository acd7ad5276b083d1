# Shapes are local, so one rank tries all blocks of cells.
cartwright_mpi_test(shape_test RANKS 1 SOURCES mending_test.cpp shape_test.cpp
                    LIBRARIES Cartwright::geometry)
target_compile_options(shape_test PRIVATE -O0)
