find_package(nlohmann_json 3.10 REQUIRED)

kilochain_test(histogram SOURCES blocks_test.cpp command_test.cpp knuth_test.cpp partition_test.cpp
               LIBRARIES kilochain_histogram nlohmann_json::nlohmann_json)
target_compile_definitions(histogram_test PRIVATE KILOCHAIN_PROGRAM="$<TARGET_FILE:kilochain_cli>")
target_compile_options(histogram_test PRIVATE -O1)
add_dependencies(histogram_test kilochain_cli)
