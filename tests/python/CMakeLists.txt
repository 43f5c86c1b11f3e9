if(KILOCHAIN_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment KILOCHAIN_CACHE=${PROJECT_BINARY_DIR}/cache
                  PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  # It is the longest, so it starts first.
  set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" COST 1000)
endif()
