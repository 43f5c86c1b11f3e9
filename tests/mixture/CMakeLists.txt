find_package(nlohmann_json 3.10 REQUIRED)

kilochain_test(mixture SOURCES clusters_test.cpp mixture_test.cpp surveyed_test.cpp
               LIBRARIES kilochain_mixture nlohmann_json::nlohmann_json)
target_compile_definitions(mixture_test PRIVATE KILOCHAIN_PROGRAM="$<TARGET_FILE:kilochain_cli>")
add_dependencies(mixture_test kilochain_cli)
