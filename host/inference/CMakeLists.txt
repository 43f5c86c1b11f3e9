add_library(
  kilochain_inference STATIC
  adaptation.cpp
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
  plains.cpp
  population.cpp
  precision.cpp
  proposal.cpp
  sampler.cpp
  search_bases.cpp
  target.cpp
  tempering.cpp)
target_link_libraries(kilochain_inference PUBLIC kilochain_backend)
