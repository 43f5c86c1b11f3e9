add_library(kilochain_diagnostics STATIC ess.cpp normal_scores.cpp ordering.cpp rhat.cpp summary.cpp)
target_link_libraries(kilochain_diagnostics PUBLIC kilochain_common Eigen3::Eigen PRIVATE Boost::headers)
# Honours `#pragma omp simd` without the OpenMP runtime.
target_compile_options(kilochain_diagnostics PRIVATE -fopenmp-simd)
