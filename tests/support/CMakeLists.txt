add_library(kilochain_test_support STATIC backends.cpp compiled.cpp examples.cpp grid_device.cpp
                                          interpreted.cpp)
target_link_libraries(kilochain_test_support PUBLIC kilochain_fit GTest::gmock)
# Linked on its own, so that only programs with tests for every back end instantiate them.
set_source_files_properties(backends.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These take longer to optimise than to run.
target_compile_options(kilochain_test_support PUBLIC -O1)
