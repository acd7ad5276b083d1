add_test(NAME comm_layers COMMAND ${CMAKE_COMMAND} -Dsources=${PROJECT_SOURCE_DIR}/framework/comm/src
         -P ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.cmake)

cartwright_test(exact_sum_test SOURCES exact_sum_test.cpp LIBRARIES Cartwright::comm)

set(model_sources cost_model_test.cpp outlined_schedules_test.cpp
                  profile_file_test.cpp schedules_test.cpp sharing_test.cpp)
cartwright_test(schedules_test SOURCES ${model_sources} model/interpreter.cpp
                LIBRARIES Cartwright::comm)
target_include_directories(schedules_test PRIVATE ${PROJECT_SOURCE_DIR}/framework/comm/src)

set(comm_sources
  algorithms_test.cpp disagreement_test.cpp own_mpi_test.cpp
  bad_input_test.cpp barrier_test.cpp collectives_test.cpp communicator_test.cpp
  fail_together_test.cpp huge_message_test.cpp isomorphism_test.cpp listed_graph_test.cpp
  node_setup_test.cpp point_to_point_test.cpp reductions_test.cpp request_test.cpp traffic_test.cpp
  values_test.cpp views_test.cpp
  mpi_spy.cpp model/network.cpp model/serial_model.cpp model/trial.cpp model/wiring.cpp)
cartwright_mpi_test(comm_test RANKS 1 2 3 4 7 8 FILTER -HugeMessage.* SOURCES ${comm_sources})
target_include_directories(comm_test PRIVATE ${PROJECT_SOURCE_DIR}/framework/comm/src)
cartwright_mpi_run(comm_test comm_test SLOW RANKS 5 6 FILTER -HugeMessage.*)
cartwright_mpi_run(comm_test comm_test RANKS 9 FILTER Algorithms.*)
cartwright_mpi_run(comm_test comm_test SLOW RANKS 12 16 FILTER Algorithms.*)
cartwright_mpi_run(comm_test comm_test RANKS 27 FILTER Collectives.*:Isomorphism.*:Traffic.*)
# As in a program with groups, where blocking collectives take MPI's non-blocking forms.
cartwright_mpi_run(comm_test.serving comm_test RANKS 3 FILTER -HugeMessage.*)
set_property(TEST comm_test.serving.np3 APPEND PROPERTY ENVIRONMENT CARTWRIGHT_SERVING=1)
cartwright_mpi_run(comm_test.huge comm_test RANKS 2 FILTER HugeMessage.*) # takes 4.3 GB

# Apart, since it counts the bytes of all allocations.
cartwright_mpi_test(sparse_test RANKS 1 2 3 4 8 SOURCES sparse_test.cpp mpi_spy.cpp)
target_include_directories(sparse_test PRIVATE ${PROJECT_SOURCE_DIR}/framework/comm/src)
cartwright_mpi_run(sparse_test sparse_test RANKS 28 FILTER -*Thousand*)

# How each MPI library is asked whether it takes a GPU's addresses.
foreach(library MPICH_3 MPICH_4 CRAY_MPICH OPEN_MPI_5)
  string(TOLOWER gpu_aware_${library}_test name)
  cartwright_test(${name} SOURCES gpu_aware/gpu_aware_test.cpp
                  ${PROJECT_SOURCE_DIR}/framework/comm/src/data/gpu_aware_mpi.cpp)
  target_include_directories(${name} PRIVATE gpu_aware ${PROJECT_SOURCE_DIR}/framework/comm/src)
  target_compile_definitions(${name} PRIVATE AS_${library})
  target_compile_options(${name} PRIVATE -O0)
endforeach()

# Options that would tie results to the ranks, or hide a NaN, are refused with the reason.
if(NOT Kokkos_ENABLE_CUDA)
  set(default_of_icpx "")
  if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
    set(default_of_icpx -fp-model=fast)
  endif()
  foreach(options ${default_of_icpx} -ffast-math -Ofast -ffinite-math-only -freciprocal-math
                  "-fassociative-math;-fno-signed-zeros;-fno-trapping-math")
    list(GET options 0 option)
    add_test(NAME refuses${option} COMMAND ${CMAKE_CXX_COMPILER} ${options} -fsyntax-only -x c++
             ${PROJECT_SOURCE_DIR}/framework/comm/include/cartwright/detail/ieee.hpp)
    set_property(TEST refuses${option} PROPERTY PASS_REGULAR_EXPRESSION "error.*-fno-fast-math")
  endforeach()
endif()

foreach(program comm_test schedules_test sparse_test)
  target_compile_options(${program} PRIVATE -O0)
endforeach()
set_source_files_properties(ending_job.cpp failing_mpi.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(
  huge_message_test.cpp model/interpreter.cpp model/serial_model.cpp model/trial.cpp
  PROPERTIES COMPILE_OPTIONS -O1)

# A job of three ranks must end with `status` and print a line that matches `message`, once.
cartwright_test_program(ending_job SOURCES ending_job.cpp LIBRARIES Cartwright::grid Cartwright::groups)
set(ending_program ending_job)
function(expect_ending scenario status message)
  set(job ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS}
          $<TARGET_FILE:${ending_program}> ${MPIEXEC_POSTFLAGS} ${scenario})
  add_test(NAME environment.${scenario}
           COMMAND ${CMAKE_COMMAND} "-Djob=${job}" -Dstatus=${status} "-Dmessage=${message}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_ending.cmake)
  set_tests_properties(environment.${scenario} PROPERTIES
    ENVIRONMENT "${cartwright_test_environment}" PROCESSORS 3 TIMEOUT ${cartwright_test_timeout})
endfunction()
expect_ending(input_error_on_all 2 "ending_job: error: [^\n]*too small for 3 ranks")
expect_ending(error_on_all_reported 1 "ending_job: error: it diverged")
expect_ending(error_on_all_caught_outside 5 "caught: it diverged")
expect_ending(exception_on_one 1 "ending_job: error on rank 1: only here")
expect_ending(input_error_on_one 2 "ending_job: error on rank 2: only here")
expect_ending(unknown_exception_on_one 1 "ending_job: error on rank 1: [^\n]*unknown type")
expect_ending(inside_a_host_program 0 "the host goes on after a sum of 24")
expect_ending(kokkos_arguments 0 "left: --help last")
expect_ending(too_long_a_message 2 "error on rank 1: [^\n]*50000")
expect_ending(too_short_for_bcast 2 "error on rank 1: bcast")
expect_ending(empty_for_bcast 2 "error on rank 1: bcast")
# The job has groups, and so takes MPI's non-blocking calls unless it is told otherwise.
expect_ending(too_short_for_blocking_bcast 2 "error on rank 1: bcast")
set_property(TEST environment.too_short_for_blocking_bcast APPEND PROPERTY
             ENVIRONMENT CARTWRIGHT_SERVING=0)
expect_ending(too_long_for_a_released_handle 2 "error on rank 1: MPI failed")
expect_ending(exception_in_a_member 1 "error on rank 0: member 2 of a group: out of tune")
expect_ending(exception_in_a_discarded_call 1 "error on rank 0: member 2 of a group: out of tune")
expect_ending(exception_past_a_group 1 "error on rank 1: only here")
expect_ending(different_roots 2 "ending_job: error: [^\n]*root")
expect_ending(late_disagreement 2 "ending_job: error: the ranks disagreed[^\n]*end of the program")
expect_ending(early_end 2 "ending_job: error: [^\n]*rank 1 has the end of the program")

cartwright_test_program(failing_mpi SOURCES failing_mpi.cpp LIBRARIES Cartwright::comm)
set(ending_program failing_mpi)
expect_ending(failed_vote_on_shared_memory 1 "error on rank 1: MPI failed")
foreach(scenario no_communicator_to_adopt too_few_communicators)
  # The match takes the rest of the output, since other ranks may fail too.
  expect_ending(${scenario} 1 "MPI cannot make another communicator. A Grid holds 6.*")
  set_property(TEST environment.${scenario} PROPERTY SKIP_REGULAR_EXPRESSION "does not run out")
endforeach()

cartwright_slow_test(schedules schedules_test --gtest_filter=Slow*)
