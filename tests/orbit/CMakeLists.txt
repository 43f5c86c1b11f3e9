kilochain_test(orbit SOURCES orbit_test.cpp LIBRARIES kilochain_test_support)
