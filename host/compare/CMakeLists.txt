add_library(kilochain_compare STATIC common_ground.cpp compare.cpp jacobian.cpp)
target_link_libraries(kilochain_compare PUBLIC kilochain_fit)
