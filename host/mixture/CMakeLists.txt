add_library(kilochain_mixture STATIC choice.cpp column_scale.cpp mixture.cpp model_text.cpp subject.cpp)
target_link_libraries(kilochain_mixture PUBLIC kilochain_column kilochain_fit)
