find_package(nlohmann_json 3.10 REQUIRED)

kilochain_test(edges SOURCES degenerate_test.cpp labellings_test.cpp oversize_test.cpp pitfalls_test.cpp
                     LIBRARIES kilochain_common nlohmann_json::nlohmann_json)
target_compile_definitions(edges_test PRIVATE KILOCHAIN_PROGRAM="$<TARGET_FILE:kilochain_cli>")
add_dependencies(edges_test kilochain_cli)
