add_library(kilochain_evidence STATIC annealing.cpp bridge.cpp direct.cpp estimate.cpp measure.cpp)
target_link_libraries(kilochain_evidence PUBLIC kilochain_inference)
