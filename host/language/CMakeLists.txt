find_path(PEGTL_INCLUDE_DIR tao/pegtl.hpp REQUIRED)

add_library(kilochain_language STATIC mistakes.cpp parse.cpp source.cpp)
target_include_directories(kilochain_language SYSTEM PRIVATE ${PEGTL_INCLUDE_DIR})
target_link_libraries(kilochain_language PUBLIC kilochain_common)
