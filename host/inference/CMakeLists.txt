add_library(
  kilochain_inference STATIC
  adaptation.cpp
  anchoring.cpp
  bulk.cpp
  callers_likelihood.cpp
  climb.cpp
  converge.cpp
  curvature.cpp
  draws.cpp
  ellipsoid.cpp
  explore.cpp
  labellings.cpp
  local_bests.cpp
  moves.cpp
  nudger.cpp
  peaks.cpp
  period_search.cpp
  plains.cpp
  population.cpp
  precision.cpp
  proposal.cpp
  regression.cpp
  rule.cpp
  sampler.cpp
  target.cpp
  tempering.cpp)
target_link_libraries(kilochain_inference PUBLIC kilochain_backend)
