# Runs PROGRAM with ARGUMENT, and expects it to stop with a failure and MESSAGE.
execute_process(COMMAND "${PROGRAM}" ${ARGUMENT} RESULT_VARIABLE code OUTPUT_VARIABLE output ERROR_VARIABLE errors)
if(NOT code EQUAL 1 OR NOT errors MATCHES "${MESSAGE}" OR output MATCHES "went on")
  message(FATAL_ERROR "Expected exit code 1 and \"${MESSAGE}\", but got ${code}:\n${output}${errors}")
endif()
