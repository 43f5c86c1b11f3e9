find_package(nlohmann_json 3.10 REQUIRED)

kilochain_test(checkpoint SOURCES command_test.cpp journal_test.cpp resume_test.cpp
               LIBRARIES kilochain_compare kilochain_mixture kilochain_test_support
                         nlohmann_json::nlohmann_json)
target_compile_options(checkpoint_test PRIVATE -O0)
target_compile_definitions(checkpoint_test PRIVATE KILOCHAIN_PROGRAM="$<TARGET_FILE:kilochain_cli>")
add_dependencies(checkpoint_test kilochain_cli)
