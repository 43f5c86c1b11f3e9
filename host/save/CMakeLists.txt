add_library(kilochain_save STATIC output_folder.cpp rows_csv.cpp save.cpp staged_file.cpp)
target_link_libraries(kilochain_save PUBLIC kilochain_report)
