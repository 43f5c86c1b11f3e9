add_library(
  kilochain_model STATIC
  builtins.cpp
  circles.cpp
  collapse.cpp
  differentiate.cpp
  emit.cpp
  families.cpp
  graph.cpp
  interpreter.cpp
  orbit.cpp
  orbit_starts.cpp
  packing.cpp
  periodogram.cpp
  posterior.cpp
  scope.cpp
  selection.cpp
  simulator.cpp
  specification.cpp
  stand_in.cpp
  starts.cpp
  symmetry.cpp
  table_model.cpp
  tiled_nodes.cpp)
target_link_libraries(kilochain_model PUBLIC kilochain_io kilochain_language Eigen3::Eigen TBB::tbb)
