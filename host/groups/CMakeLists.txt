add_library(kilochain_groups STATIC crew.cpp dispatch.cpp groups.cpp ledger.cpp table_layout.cpp)
target_link_libraries(kilochain_groups PUBLIC kilochain_checkpoint kilochain_compare kilochain_ranks
                                              kilochain_save)
