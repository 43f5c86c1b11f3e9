find_package(nlohmann_json 3.10 REQUIRED)

kilochain_test(report SOURCES report_test.cpp LIBRARIES kilochain_save nlohmann_json::nlohmann_json)
