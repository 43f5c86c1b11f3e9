add_library(kilochain_c STATIC commands.cpp groups.cpp inputs.cpp results.cpp status.cpp)
target_link_libraries(kilochain_c PUBLIC kilochain_api)
