kilochain_test(fit SOURCES callers_test.cpp evidence_test.cpp exact_test.cpp run_test.cpp LIBRARIES kilochain_test_support)
