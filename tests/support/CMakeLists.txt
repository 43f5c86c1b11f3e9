add_library(kilochain_test_support STATIC backends.cpp compiled.cpp examples.cpp grid_device.cpp
                                          interpreted.cpp)
target_link_libraries(kilochain_test_support PUBLIC kilochain_fit GTest::gmock)
# These take longer to optimise than to run.
target_compile_options(kilochain_test_support PUBLIC -O1)
set_source_files_properties(grid_device.cpp PROPERTIES COMPILE_DEFINITIONS
                                                       THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
