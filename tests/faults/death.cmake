# Runs COMMAND, which is aborted in any case, and reads the verdict that it leaves in the file VERDICT.
string(REPLACE "|" ";" command "${COMMAND}")
file(WRITE "${VERDICT}" "no verdict")
execute_process(COMMAND ${command} "${VERDICT}")
file(READ "${VERDICT}" verdict)
if(NOT verdict STREQUAL "2 of 2 neighbours were told")
  message(FATAL_ERROR "${verdict}")
endif()
