kilochain_test(fit SOURCES exact_test.cpp run_test.cpp LIBRARIES kilochain_test_support)
