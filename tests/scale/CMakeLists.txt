kilochain_test(scale SOURCES limits_test.cpp long_test.cpp LIBRARIES kilochain_mixture kilochain_test_support)
target_compile_definitions(scale_test PRIVATE KILOCHAIN_PROGRAM="$<TARGET_FILE:kilochain_cli>")
add_dependencies(scale_test kilochain_cli)
