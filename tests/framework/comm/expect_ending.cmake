# Runs `job`. It must exit with `status`, and its output must match `message` exactly once.

execute_process(COMMAND ${job} RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REPLACE ";" "," text "${output}")
string(REGEX MATCHALL "${message}" matches "${text}")
list(LENGTH matches count)
if(NOT result STREQUAL status OR NOT count EQUAL 1)
  message(FATAL_ERROR "Expected status ${status} and '${message}' once, but got status ${result} "
                      "and ${count} matches in:\n${output}")
endif()
