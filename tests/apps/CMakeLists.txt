# The programs are tested from outside, as users run them. Debian's Python has h5py and ParaView.
find_program(CARTWRIGHT_PYTHON python3 HINTS /usr/bin REQUIRED)

set(suites bad_input bench comm_examples docs examples faults flow_bad_input flow_heat flow_results
           flow_same_bits flow_steady flow_time_step flow_validation flow_walls heat_defaults
           heat_results limits map output_files own_files restart same_bits schema shapes stops
           stored_files typed_input viewers wrong_kernels)
list(APPEND suites flow_averages flow_bodies flow_openings flow_solids)
list(APPEND suites balance heat_images images porous sources)
list(APPEND suites definitions heat_bad_parts heat_parts heat_random lines report snapshots)
list(APPEND suites stencil_bad_input stencil_results stencil_runs)
if(Kokkos_ENABLE_OPENMP)
  list(APPEND suites threads)
endif()
if(NOT cartwright_sanitized) # a user's program would need the sanitizers' flags too
  list(APPEND suites other_cpus own_solver package preload traffic)
endif()
cartwright_test_program(slips SOURCES slips.cpp LIBRARIES Cartwright::driver)
target_compile_options(slips PRIVATE -O0)
cartwright_test_program(started_snapshot SOURCES started_snapshot.cpp LIBRARIES Cartwright::io)
add_library(simulated_clock MODULE simulated_clock.c)
set_target_properties(simulated_clock PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

math(EXPR timeout "3 * ${cartwright_test_timeout}")

set(pytest ${CARTWRIGHT_PYTHON} -B -m pytest -q -p no:cacheprovider)
list(APPEND cartwright_test_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/validation
     CARTWRIGHT_BUILD=${PROJECT_BINARY_DIR} MPIEXEC=${MPIEXEC_EXECUTABLE}
     CARTWRIGHT_PATIENCE=${cartwright_patience})
foreach(suite IN LISTS suites)
  add_test(NAME apps.${suite} COMMAND ${pytest} test_${suite}.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(apps.${suite} PROPERTIES
    ENVIRONMENT "${cartwright_test_environment}" TIMEOUT ${timeout})
endforeach()
# Ranks that yield their core get it back only slowly from a test that runs beside them.
set_tests_properties(apps.flow_same_bits apps.heat_random PROPERTIES PROCESSORS 8)
# A run without a launcher starts sooner without Open MPI's daemon. Signals must meet it, though.
list(REMOVE_ITEM suites faults own_solver snapshots stencil_runs stops)
# All such runs share one temporary folder, which the first to end removes, so each suite has its own.
foreach(suite IN LISTS suites)
  set_property(TEST apps.${suite} APPEND PROPERTY ENVIRONMENT OMPI_MCA_ess_singleton_isolated=1
               OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/${suite})
endforeach()

cartwright_slow_test(kills ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_faults.py -k kills)
cartwright_slow_test(cuts ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_flow_same_bits.py -k three)
cartwright_slow_test(subproject ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py -k subproject)
