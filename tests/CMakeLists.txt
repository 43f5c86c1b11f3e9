# kilochain_test(NAME SOURCES ... LIBRARIES ...) builds NAME_test and registers it with CTest.
function(kilochain_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${test_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main)
  # A test's own code takes longer to optimise than to run. Where not, a later option overrides this.
  target_compile_options(${name}_test PRIVATE -O0)
  # Tests find data/ and their fixtures relative to the project's root.
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT KILOCHAIN_CACHE=${PROJECT_BINARY_DIR}/cache)
endfunction()

foreach(part support io language diagnostics model survey backend inference fit predict compare mixture
             groups checkpoint scale orbit histogram reject report plot cli edges fuzz
             interfaces python)
  add_subdirectory(${part})
endforeach()
