find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
set(cartwright_driver_need REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/CartwrightDriverDependencies.cmake)

# A user's project needs neither of the libraries that are only headers.
cartwright_part(driver . EXPORT CartwrightDriverTargets
  PUBLIC Cartwright::geometry Cartwright::io
  PRIVATE Threads::Threads ${cartwright_yaml}
          $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(cartwright_driver PRIVATE ../common/include)

# It does little work, and optimizing CLI11 and the JSON would take most of its time to compile.
target_compile_options(cartwright_driver PRIVATE -O1)
set_source_files_properties(src/program.cpp PROPERTIES COMPILE_OPTIONS -O0)
# These loops go over all cells for each row of the history.
set_source_files_properties(src/run/field_values.cpp PROPERTIES COMPILE_OPTIONS -O3)
