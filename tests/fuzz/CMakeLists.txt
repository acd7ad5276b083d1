set(private_headers ${PROJECT_SOURCE_DIR}/apps/driver/src ${PROJECT_SOURCE_DIR}/framework/io/src
                    ${PROJECT_SOURCE_DIR}/solvers/formula/src
                    ${PROJECT_SOURCE_DIR}/solvers/geometry/src)

cartwright_test(corpus_test SOURCES corpus_test.cpp fuzzer.cpp parsers.cpp
                LIBRARIES Cartwright::driver)
target_include_directories(corpus_test PRIVATE ${private_headers})
target_compile_definitions(corpus_test PRIVATE
  CARTWRIGHT_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
target_compile_options(corpus_test PRIVATE -O0) # it compiles faster

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  cartwright_test_program(fuzzer SOURCES fuzzer.cpp parsers.cpp LIBRARIES Cartwright::driver)
  target_include_directories(fuzzer PRIVATE ${private_headers})
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
