cartwright_test(mapping_test
  SOURCES balance_test.cpp decomposition_test.cpp hierarchy_test.cpp lower_bound_test.cpp
          machine_test.cpp placement_test.cpp recorded_test.cpp
  LIBRARIES cartwright_mapping PkgConfig::CartwrightHwloc)
target_compile_options(mapping_test PRIVATE -O1) # it compiles faster
target_compile_definitions(mapping_test PRIVATE
  CARTWRIGHT_BASELINES="${CMAKE_CURRENT_SOURCE_DIR}/baselines.csv"
  CARTWRIGHT_GPU_NODE="${CMAKE_CURRENT_SOURCE_DIR}/gpu_node.xml")

cartwright_mpi_test(reorder_test RANKS 1 2 3 4 8 27
  SOURCES reorder_test.cpp LIBRARIES cartwright_mapping_mpi)
cartwright_mpi_test(switches_test RANKS 3 SOURCES switches_test.cpp LIBRARIES cartwright_mapping_mpi)

# Programs that know nothing of Cartwright, for the tests of the preload library.
foreach(name plain_sends plain_topologies)
  cartwright_test_program(${name} SOURCES ${name}.c LIBRARIES MPI::MPI_CXX)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()

# Through MPI's wrapper, so that the project itself needs no Fortran.
cmake_path(GET MPI_CXX_COMPILER PARENT_PATH wrappers)
find_program(CARTWRIGHT_MPIFORT mpifort HINTS ${wrappers} REQUIRED)
set(halos "")
foreach(binding mpif_h mpi mpi_f08)
  set(program ${PROJECT_BINARY_DIR}/tests/bin/plain_halo_${binding})
  add_custom_command(OUTPUT ${program} DEPENDS plain_halo.F90 VERBATIM
    COMMAND ${CARTWRIGHT_MPIFORT} -DWITH_${binding} ${CMAKE_CURRENT_SOURCE_DIR}/plain_halo.F90
            -o ${program})
  list(APPEND halos ${program})
endforeach()
add_custom_target(plain_halos ALL DEPENDS ${halos})

add_test(NAME find_metis
         COMMAND ${CMAKE_COMMAND} -Dmodule=${PROJECT_SOURCE_DIR}/cmake/CartwrightMetis.cmake
                 -Dwork=${CMAKE_CURRENT_BINARY_DIR}/find_metis -Dcompiler=${CMAKE_CXX_COMPILER}
                 -Darchiver=${CMAKE_AR} -Dgenerator=${CMAKE_GENERATOR}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/find_metis.cmake)
set_tests_properties(find_metis PROPERTIES TIMEOUT ${cartwright_test_timeout})
