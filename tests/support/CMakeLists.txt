add_library(kilochain_test_support STATIC backends.cpp compiled.cpp examples.cpp grid_device.cpp
                                          interpreted.cpp)
target_link_libraries(kilochain_test_support PUBLIC kilochain_fit GTest::gmock)
# These take longer to optimise than to run.
target_compile_options(kilochain_test_support PUBLIC -O1)
