add_library(cartwright_test_main STATIC mpi_main.cpp scoped.cpp)
target_include_directories(cartwright_test_main PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cartwright_test_main PUBLIC Cartwright::comm GTest::gmock)
cartwright_compile_settings(cartwright_test_main)
