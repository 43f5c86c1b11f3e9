find_package(nlohmann_json 3.10 REQUIRED)

kilochain_test(cli SOURCES cli_test.cpp tables_test.cpp
                   LIBRARIES kilochain_common nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE KILOCHAIN_PROGRAM="$<TARGET_FILE:kilochain_cli>")
add_dependencies(cli_test kilochain_cli)
