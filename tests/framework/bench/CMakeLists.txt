# How cartwright-bench turns timings into a network's profile.
set(bench ${PROJECT_SOURCE_DIR}/apps/bench)
cartwright_test(measuring_test
  SOURCES estimates_test.cpp sites_test.cpp ${bench}/estimates.cpp ${bench}/sites.cpp
  LIBRARIES Cartwright::comm)
target_include_directories(measuring_test PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_compile_options(measuring_test PRIVATE -O0)
