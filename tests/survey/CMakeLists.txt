kilochain_test(survey SOURCES accuracy_test.cpp kernels_test.cpp meaning_test.cpp mesh_test.cpp
               warnings_test.cpp LIBRARIES kilochain_test_support)
