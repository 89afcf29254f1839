# With --check, PROGRAM runs to its end, unless an update is omitted. Then it names the first stale cell and its owner.
function(expect fails words)
  execute_process(COMMAND "${LAUNCHER}" ${RANKS_FLAG} 2 ${LAUNCHER_FLAGS} "${PROGRAM}" 40 30 ${ARGN}
                  RESULT_VARIABLE code OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if((fails AND code EQUAL 0) OR (NOT fails AND NOT code EQUAL 0) OR NOT output MATCHES "${words}")
    message(FATAL_ERROR "With ${ARGN}, expected \"${words}\", but got exit code ${code}:\n${output}")
  endif()
endfunction()

expect(NO "checksum" --check)
expect(YES "the first is .29, 31. on rank ., in [^:]*\"h\".: it holds 1, but [^:]* owner, .12, 30. on rank" --check --omit=depth)
expect(YES "the first is .29, 31. on rank ., in [^:]*\"v\".: it holds 0, but [^:]* owner, .12, 29. on rank" --check --omit=velocity)
