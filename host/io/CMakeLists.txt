find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(kilochain_io STATIC cell.cpp column.cpp column_builder.cpp cuts.cpp delimited.cpp groups.cpp layout.cpp names.cpp
                                read_table.cpp records.cpp row_test.cpp table.cpp where.cpp)
target_include_directories(kilochain_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR} ${CSV_INCLUDE_DIR})
target_link_libraries(kilochain_io PUBLIC kilochain_common PRIVATE kilochain_language ${CSV_LIBRARY})
