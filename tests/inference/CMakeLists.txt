# These run on every back end too, so they share an executable.
target_sources(backend_test PRIVATE invariance_test.cpp population_test.cpp skew_test.cpp)
