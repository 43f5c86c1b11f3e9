add_library(kilochain_criteria STATIC loo.cpp maximum.cpp pareto.cpp)
target_link_libraries(kilochain_criteria PUBLIC kilochain_model kilochain_evidence)
