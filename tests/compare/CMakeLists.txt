find_package(nlohmann_json 3.10 REQUIRED)

kilochain_test(compare SOURCES command_test.cpp compare_test.cpp criteria_test.cpp
               LIBRARIES kilochain_compare nlohmann_json::nlohmann_json)
target_compile_options(compare_test PRIVATE -O0) # the tests' own code does next to no work
target_compile_definitions(compare_test PRIVATE KILOCHAIN_PROGRAM="$<TARGET_FILE:kilochain_cli>")
add_dependencies(compare_test kilochain_cli)
