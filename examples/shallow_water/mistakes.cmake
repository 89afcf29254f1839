# PROGRAM notices a comma between thousands, and a full disk.
function(expect wanted words)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} OUTPUT_FILE /dev/full RESULT_VARIABLE code ERROR_VARIABLE errors)
  if(NOT code EQUAL wanted OR NOT errors MATCHES "${words}")
    message(FATAL_ERROR "With ${ARGN}, expected exit code ${wanted} and \"${words}\", but got ${code}:\n${errors}")
  endif()
endfunction()

expect(2 "Usage" 8 1,000)
expect(1 "cannot write to standard output" 8 1)
expect(2 "--omit=salt" --omit=salt)
expect(2 "Usage" 8 1 1)
expect(2 "no/such/folder|libpng" 8 1 --picture=no/such/folder/ocean.png)
