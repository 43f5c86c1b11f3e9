add_library(kilochain_mixture STATIC choice.cpp mixture.cpp model_text.cpp)
target_link_libraries(kilochain_mixture PUBLIC kilochain_column kilochain_fit)
