find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# cartwright-NAME, from the sources in the folder NAME and any others that are given.
function(cartwright_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${name}/*.cpp)
  add_executable(cartwright-${name} ${sources} ${arg_SOURCES})
  target_include_directories(cartwright-${name} PRIVATE . common/include)
  target_link_libraries(cartwright-${name} PRIVATE ${arg_LIBRARIES} fmt::fmt)
  cartwright_compile_settings(cartwright-${name})
  install(TARGETS cartwright-${name})
endfunction()

# The same for a program that runs cases. All but its `main` is the library cartwright_NAME_program.
function(cartwright_case_program name)
  set(library cartwright_${name}_program)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${name}/*.cpp)
  list(REMOVE_ITEM sources ${name}/main.cpp)
  add_library(${library} STATIC ${sources})
  target_include_directories(${library} PUBLIC common/include PRIVATE .)
  target_link_libraries(${library} PUBLIC Cartwright::driver PRIVATE ${ARGN} fmt::fmt)
  cartwright_compile_settings(${library})
  add_executable(cartwright-${name} ${name}/main.cpp)
  target_link_libraries(cartwright-${name} PRIVATE ${library})
  cartwright_compile_settings(cartwright-${name})
  install(TARGETS cartwright-${name})
endfunction()

cartwright_case_program(heat Cartwright::heat)
cartwright_case_program(lbm cartwright_heat_program Cartwright::lbm)
cartwright_case_program(stencil)
cartwright_program(bench SOURCES common/periodic.cpp LIBRARIES Cartwright::solvers CLI11::CLI11)

# It runs on a login node, without MPI or Kokkos.
cartwright_program(map SOURCES common/periodic.cpp
                   LIBRARIES Cartwright::mapping Cartwright::images CLI11::CLI11
                             nlohmann_json::nlohmann_json)
target_compile_definitions(cartwright-map PRIVATE CARTWRIGHT_VERSION="${PROJECT_VERSION}")

# Optimizing CLI11 would take most of their time to compile.
set_source_files_properties(bench/options.cpp map/request.cpp PROPERTIES COMPILE_OPTIONS -O0)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/cartwright)

foreach(example cahn_hilliard coupled dam_break ensemble flow gray_scott heat levels life maxwell
                neighborhood own_views particles plate projection rebalance restart shot sites spmv
                wave)
  add_executable(example-${example} examples/${example}/${example}.cpp)
  target_link_libraries(example-${example} PRIVATE Cartwright::cartwright)
  cartwright_compile_settings(example-${example})
endforeach()
cartwright_lighten_sanitizers(example-life)
target_sources(example-spmv PRIVATE examples/spmv/matrix_market.cpp)

# The tests build it as users do, against an installation. This target is for the linters.
add_executable(own_solver EXCLUDE_FROM_ALL examples/own_solver/own_solver.cpp)
target_link_libraries(own_solver PRIVATE Cartwright::driver)
cartwright_compile_settings(own_solver)
