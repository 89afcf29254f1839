# Runs PROGRAM under LAUNCHER on several numbers of ranks, long enough for the waves to cross the basin a few times.
# It must print the same each time, and something else after one more step.
function(run ranks steps variable)
  execute_process(COMMAND "${LAUNCHER}" ${RANKS_FLAG} ${ranks} ${LAUNCHER_FLAGS} "${PROGRAM}" 37 ${steps}
                  OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "relative change.*checksum [0-9A-F]+" result "${output}")
  set(${variable} "${result}" PARENT_SCOPE)
endfunction()

run(1 400 serial)
run(1 401 later)
if(serial STREQUAL later)
  message(FATAL_ERROR "The water does not move: \"${serial}\"")
endif()
foreach(ranks 2 3 4 6)
  run(${ranks} 400 parallel)
  if(NOT parallel STREQUAL serial)
    message(FATAL_ERROR "1 rank gave \"${serial}\", but ${ranks} gave \"${parallel}\"")
  endif()
endforeach()
