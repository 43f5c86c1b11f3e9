find_package(nlohmann_json 3.10 REQUIRED)

add_library(kilochain_report STATIC comparison_json.cpp comparison_text.cpp grid.cpp group_report.cpp
                                    histogram_report.cpp reject_report.cpp json.cpp
                                    mixture_report.cpp numbers.cpp table_report.cpp text.cpp)
target_link_libraries(kilochain_report PUBLIC kilochain_common kilochain_io
                                       PRIVATE nlohmann_json::nlohmann_json)
