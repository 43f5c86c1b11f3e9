find_package(nlohmann_json 3.10 REQUIRED)

kilochain_test(groups SOURCES command_test.cpp groups_test.cpp packer_test.cpp sharing_test.cpp
                      LIBRARIES kilochain_groups kilochain_test_support nlohmann_json::nlohmann_json)
target_compile_options(groups_test PRIVATE -O0)
target_compile_definitions(groups_test PRIVATE KILOCHAIN_PROGRAM="$<TARGET_FILE:kilochain_cli>")
add_dependencies(groups_test kilochain_cli)
if(TARGET kilochain_mpi AND MPIEXEC_EXECUTABLE)
  target_compile_definitions(groups_test PRIVATE KILOCHAIN_MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()
