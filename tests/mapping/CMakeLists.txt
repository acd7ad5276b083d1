cartwright_test(mapping_test
  SOURCES decomposition_test.cpp machine_test.cpp placement_test.cpp
  LIBRARIES cartwright_mapping)
target_compile_definitions(mapping_test PRIVATE
  CARTWRIGHT_BASELINES="${CMAKE_CURRENT_SOURCE_DIR}/baselines.csv")
