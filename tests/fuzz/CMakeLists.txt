set(private_headers ${PROJECT_SOURCE_DIR}/apps/driver/src ${PROJECT_SOURCE_DIR}/framework/io/src
                    ${PROJECT_SOURCE_DIR}/solvers/geometry/src)

cartwright_test(corpus_test SOURCES corpus_test.cpp fuzzer.cpp parsers.cpp
                LIBRARIES Cartwright::driver)
target_include_directories(corpus_test PRIVATE ${private_headers})
target_compile_definitions(corpus_test PRIVATE
  CARTWRIGHT_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
target_compile_options(corpus_test PRIVATE -O0) # it compiles faster

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  # The parsers alone, which spares building the library a second time.
  set(parser_sources
    apps/common/case_file.cpp apps/common/case_node.cpp apps/common/units.cpp
    apps/common/yaml_limits.cpp apps/common/yaml_traps.cpp
    framework/src/comm/network/profile.cpp framework/src/comm/network/profile_file.cpp
    framework/src/io/checkpoint_header.cpp framework/src/io/checkpoint_values.cpp
    mapping/src/machine.cpp solvers/src/expression.cpp solvers/src/geometry/mapped_file.cpp
    solvers/src/geometry/stl_file.cpp solvers/src/geometry/surface.cpp)
  foreach(step edges gaps mend orientation repeats shells)
    list(APPEND parser_sources solvers/src/geometry/mending/${step}.cpp)
  endforeach()
  list(TRANSFORM parser_sources PREPEND ${PROJECT_SOURCE_DIR}/)
  find_package(yaml-cpp REQUIRED)
  cartwright_test_program(fuzzer SOURCES fuzzer.cpp parsers.cpp ${parser_sources}
                          LIBRARIES cartwright_stencils Kokkos::kokkos ${YAML_CPP_LIBRARIES})
  target_include_directories(fuzzer PRIVATE ${private_headers}
    $<TARGET_PROPERTY:cartwright_solvers,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
