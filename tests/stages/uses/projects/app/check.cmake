execute_process(COMMAND ${APP} OUTPUT_VARIABLE said COMMAND_ERROR_IS_FATAL ANY)
if(NOT said EQUAL 10)
  message(FATAL_ERROR "it said ${said}")
endif()
