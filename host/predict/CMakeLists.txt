add_library(kilochain_predict STATIC fitted_density.cpp orbit_curves.cpp posterior_grid.cpp predict.cpp
                                     regression.cpp row_draws.cpp)
target_link_libraries(kilochain_predict PUBLIC kilochain_model kilochain_inference kilochain_diagnostics)
