# The package is tested in the build tree, by the interpreter that it was built for.
get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/apps/python DEFINITION Python_EXECUTABLE)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/random_kernels.cpp)
add_custom_command(OUTPUT ${generated} DEPENDS random_kernels.py VERBATIM
  COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/random_kernels.py ${generated})
cartwright_test_program(random_kernels SOURCES ${generated} LIBRARIES Cartwright::framework)
target_compile_options(random_kernels PRIVATE -O1)

set(pytest ${python} -B -m pytest -q -p no:cacheprovider)
list(APPEND cartwright_test_environment PYTHONPATH=${PROJECT_BINARY_DIR}/python
     PYTHONDONTWRITEBYTECODE=1 OPENBLAS_NUM_THREADS=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
     CARTWRIGHT_BUILD=${PROJECT_BINARY_DIR} MPIEXEC=${MPIEXEC_EXECUTABLE})

function(cartwright_python_test name speed ranks)
  add_test(NAME python.${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python.${name} PROPERTIES
    ENVIRONMENT "${cartwright_test_environment}" PROCESSORS ${ranks}
    TIMEOUT ${cartwright_test_timeout})
  cartwright_label_test(python.${name} cartwright_python "${speed}")
endfunction()

# All ranks run the tests in calls/ together. One that failed alone would leave the others waiting,
# so the first failure ends the job.
foreach(ranks 1 3)
  cartwright_python_test(calls.np${ranks} quick ${ranks}
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} ${pytest} -x calls)
endforeach()

# These start jobs of their own.
cartwright_python_test(jobs "" 3 ${pytest} test_jobs.py)
cartwright_python_test(examples "" 3 ${pytest} test_examples.py)
cartwright_python_test(same_bits "" 8 ${pytest} test_same_bits.py)
cartwright_slow_test(pip ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py)
