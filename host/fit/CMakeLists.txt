add_library(
  kilochain_fit STATIC
  balanced_batches.cpp
  callers_fit.cpp
  capacity.cpp
  digest.cpp
  divisions.cpp
  fit.cpp
  matching.cpp
  mixture_curves.cpp
  modes.cpp
  orbit_labels.cpp
  pipeline.cpp
  relabel.cpp
  verdict.cpp
  zeros.cpp)
target_link_libraries(kilochain_fit PUBLIC kilochain_model kilochain_evidence kilochain_criteria
                                           kilochain_diagnostics kilochain_predict kilochain_checkpoint)
