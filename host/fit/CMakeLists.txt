add_library(kilochain_fit STATIC digest.cpp fit.cpp pipeline.cpp relabel.cpp verdict.cpp)
target_link_libraries(kilochain_fit PUBLIC kilochain_model kilochain_inference kilochain_diagnostics)
