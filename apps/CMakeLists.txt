find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # before version 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# What all simulation programs share: the command line, case files and reports.
add_library(cartwright_app_common STATIC
  common/case_file.cpp common/case_node.cpp common/case_record.cpp common/command_line.cpp
  common/folder_lock.cpp common/font.cpp common/history.cpp common/job_variables.cpp
  common/measurement.cpp common/output_schedule.cpp common/pacer.cpp common/picture.cpp
  common/progress.cpp common/recorder.cpp common/report.cpp common/result_files.cpp common/run.cpp
  common/run_folder.cpp common/settings.cpp common/shapes.cpp common/units.cpp
  common/yaml_limits.cpp common/yaml_traps.cpp)
target_include_directories(cartwright_app_common PUBLIC .)
target_link_libraries(cartwright_app_common
  PUBLIC Cartwright::cartwright fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 PNG::PNG Threads::Threads yaml-cpp::yaml-cpp)
cartwright_compile_settings(cartwright_app_common)

add_executable(cartwright-heat heat/case.cpp heat/main.cpp heat/run.cpp heat/simulation.cpp)
target_link_libraries(cartwright-heat PRIVATE cartwright_app_common)
cartwright_compile_settings(cartwright-heat)

add_executable(cartwright-lbm
  lbm/case.cpp lbm/main.cpp lbm/plan.cpp lbm/results.cpp lbm/run.cpp lbm/simulation.cpp)
target_link_libraries(cartwright-lbm PRIVATE cartwright_app_common)
cartwright_compile_settings(cartwright-lbm)

# It runs on a login node, without MPI or Kokkos.
add_executable(cartwright-map map/main.cpp map/request.cpp map/svg.cpp common/periodic.cpp)
target_include_directories(cartwright-map PRIVATE .)
target_compile_definitions(cartwright-map PRIVATE CARTWRIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(cartwright-map PRIVATE
  cartwright_mapping CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
cartwright_compile_settings(cartwright-map)

add_executable(cartwright-bench
  bench/catalog.cpp bench/main.cpp bench/memory.cpp bench/options.cpp bench/pattern.cpp
  bench/plain_mpi.cpp bench/rank_grid.cpp bench/report.cpp bench/timing.cpp
  bench/collectives.cpp bench/group.cpp bench/halo.cpp bench/halo_block.cpp bench/halo_by_hand.cpp
  bench/heat.cpp bench/neighbor_alltoall.cpp bench/pingpong.cpp bench/plogp.cpp bench/prediction.cpp
  bench/sparse.cpp
  bench/estimates.cpp bench/measure.cpp bench/sites.cpp bench/stopwatch.cpp
  common/job_variables.cpp common/periodic.cpp)
target_include_directories(cartwright-bench PRIVATE .)
target_link_libraries(cartwright-bench PRIVATE cartwright_framework CLI11::CLI11 fmt::fmt)
cartwright_compile_settings(cartwright-bench)

# Optimizing CLI11 would take most of their time to compile.
set_source_files_properties(bench/options.cpp common/command_line.cpp map/request.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS cartwright-bench cartwright-heat cartwright-lbm cartwright-map)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/cartwright)

foreach(example coupled ensemble flow gray_scott heat levels life neighborhood particles restart
                sites spmv wave)
  add_executable(example-${example} examples/${example}/${example}.cpp)
  target_link_libraries(example-${example} PRIVATE Cartwright::cartwright)
  cartwright_compile_settings(example-${example})
endforeach()
cartwright_lighten_sanitizers(example-life)
target_sources(example-spmv PRIVATE examples/spmv/matrix_market.cpp)
