kilochain_test(fit SOURCES evidence_test.cpp exact_test.cpp run_test.cpp LIBRARIES kilochain_test_support)
