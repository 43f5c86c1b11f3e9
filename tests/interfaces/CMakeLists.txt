find_package(Threads REQUIRED)

# Against the shared library, as a caller would be.
kilochain_test(interfaces SOURCES c_test.cpp cpp_test.cpp LIBRARIES kilochain::kilochain
                                                                    Threads::Threads)
target_include_directories(interfaces_test PRIVATE ${PROJECT_SOURCE_DIR})
