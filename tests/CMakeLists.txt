find_package(GTest REQUIRED)

# Lets Open MPI run in a container and on more ranks than cores, where waiting ranks must yield.
# As environment variables, which other MPI libraries ignore. PRTE_ is for Open MPI 5.
set(cartwright_test_environment
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_pml=ob1 # a search for networks would double the time of a short run
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  PRTE_MCA_hwloc_default_binding_policy=none)
if(Kokkos_ENABLE_OPENMP) # threads that outnumber the cores must not spin either
  list(APPEND cartwright_test_environment OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive)
endif()

# Timeouts end a job that hangs. This is how much longer than usual a healthy one may take.
set(cartwright_patience 1)
if(cartwright_sanitized)
  set(cartwright_patience 10)
endif()
math(EXPR cartwright_test_timeout "300 * ${cartwright_patience}") # seconds

# A program that only tests run. It includes the shared helpers as "support/...".
function(cartwright_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} fmt::fmt)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  cartwright_compile_settings(${name})
endfunction()

# A test belongs to the part whose folder declares it, and has that label. The target test-<part>,
# such as test-heat, builds what the part's quick tests need, and nothing else, and runs them.
function(cartwright_label_test test program speed)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME part)
  set_property(TEST ${test} PROPERTY LABELS ${part} ${speed})
  if(NOT speed STREQUAL "quick")
    return()
  endif()
  if(NOT TARGET test-${part})
    add_custom_target(test-${part} USES_TERMINAL VERBATIM
      COMMAND ${CMAKE_CTEST_COMMAND} -L "^quick$" --output-on-failure --no-tests=error)
  endif()
  add_dependencies(test-${part} ${program})
endfunction()

# cartwright_test(NAME SOURCES ... LIBRARIES ...): GoogleTest without MPI.
function(cartwright_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  cartwright_test_program(${name} SOURCES ${arg_SOURCES}
                          LIBRARIES ${arg_LIBRARIES} GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_filter=-Slow*)
  set_tests_properties(${name} PROPERTIES TIMEOUT ${cartwright_test_timeout})
  cartwright_label_test(${name} ${name} quick)
endfunction()

# Runs `program` under the launcher as the tests NAME.np1, NAME.np2 and so on. FILTER selects
# GoogleTest cases. SLOW leaves them to `ctest -C slow`. The others are quick on 1 and 3 ranks, if
# they have the program's own name.
function(cartwright_mpi_run name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "SLOW" "FILTER" "RANKS")
  set(when "")
  if(arg_SLOW)
    set(when CONFIGURATIONS slow)
  endif()
  list(TRANSFORM arg_FILTER PREPEND --gtest_filter=)
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.np${ranks} ${when}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                     $<TARGET_FILE:${program}> ${MPIEXEC_POSTFLAGS} ${arg_FILTER})
    set_tests_properties(${name}.np${ranks} PROPERTIES
      ENVIRONMENT "${cartwright_test_environment}"
      PROCESSORS ${ranks}
      TIMEOUT ${cartwright_test_timeout})
    set(speed "")
    if(arg_SLOW)
      set(speed slow)
    elseif(name STREQUAL program AND ranks MATCHES "^[13]$")
      set(speed quick)
    endif()
    cartwright_label_test(${name}.np${ranks} ${program} "${speed}")
  endforeach()
endfunction()

# cartwright_mpi_test(NAME RANKS 1 2 ... SOURCES ... LIBRARIES ... [FILTER ...]): GoogleTest on
# each of the rank counts, with the communicator and helpers of "support/mpi_test.hpp".
function(cartwright_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILTER" "RANKS;SOURCES;LIBRARIES")
  cartwright_test_program(${name} SOURCES ${arg_SOURCES}
                          LIBRARIES ${arg_LIBRARIES} cartwright_test_main)
  cartwright_mpi_run(${name} ${name} RANKS ${arg_RANKS} FILTER ${arg_FILTER})
endfunction()

# A test that only `ctest -C slow` runs.
function(cartwright_slow_test name)
  add_test(NAME slow.${name} CONFIGURATIONS slow COMMAND ${ARGN})
  set_tests_properties(slow.${name} PROPERTIES
    ENVIRONMENT "${cartwright_test_environment};CARTWRIGHT_SLOW=1" LABELS slow TIMEOUT 3600)
endfunction()

cartwright_slow_test(headers ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR}
                     --target all_verify_interface_header_sets)

add_subdirectory(support)
add_subdirectory(stencils)
add_subdirectory(mapping)
add_subdirectory(framework)
add_subdirectory(solvers)
add_subdirectory(as_on_gpu)
add_subdirectory(benchmarks)
if(CARTWRIGHT_APPS)
  add_subdirectory(apps)
  add_subdirectory(fuzz)
  add_subdirectory(slurm)
endif()
if(TARGET cartwright_python)
  add_subdirectory(python)
endif()
