cartwright_test(formulas_test SOURCES expression_test.cpp means_test.cpp table_test.cpp
                                     term_text_test.cpp
                LIBRARIES Cartwright::formula)
target_compile_options(formulas_test PRIVATE -O1)

cartwright_mpi_test(grid_expression_test RANKS 1 3 8
                    SOURCES grid_expression_test.cpp random_terms_test.cpp term_stages_test.cpp
                    LIBRARIES Cartwright::formula)
target_compile_options(grid_expression_test PRIVATE -O0)
